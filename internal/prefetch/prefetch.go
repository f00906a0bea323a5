// Package prefetch asks the processor for memory a little before it is needed.
//
// An entity's state is read once a step, so in a fleet it has always left the
// cache, and waiting for it takes about as long as the arithmetic.
package prefetch

import "unsafe"

// Value starts loading *p. It changes nothing, and p may be nil.
func Value[T any](p *T) {
	if p != nil {
		lines(unsafe.Pointer(p), unsafe.Sizeof(*p))
	}
}

// Slice starts loading the elements of s, or the first of them if it is long.
func Slice[T any](s []T) {
	const most = 4096 // bytes, after which the processor has noticed the pattern
	if len(s) > 0 {
		lines(unsafe.Pointer(&s[0]), min(uintptr(len(s))*unsafe.Sizeof(s[0]), most))
	}
}
