//go:build unix

package kernel

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Sentinels show a stray write, but only a protected page shows a stray read.
func TestKernelsReadNothingBeyondTheirSlices(t *testing.T) {
	const slots = 8
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, (2*slots+1)*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { require.NoError(t, unix.Munmap(memory)) }()
	var islands [slots][]float32
	for i := range islands {
		open := memory[(2*i+1)*page:][:page]
		require.NoError(t, unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE))
		islands[i] = unsafe.Slice((*float32)(unsafe.Pointer(&open[0])), page/4)
	}

	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for name, call := range calls {
		for seed := range 200 {
			a, next := newArena(uint64(seed)), 0
			a.slice = func(n int) []float32 {
				island := islands[next%slots]
				if next++; seed < 100 {
					return island[:n:n]
				}
				return island[len(island)-n:]
			}
			require.NotPanics(t, func() { call(&active, a, seed%50) }, "%s, seed %d", name, seed)
		}
	}
}
