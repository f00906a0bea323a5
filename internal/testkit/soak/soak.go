// Package soak sizes the tests that have a short form for CI and a long one
// for `make soak`.
package soak

import "os"

// Choose returns long if FORESHOCK_SOAK is set, and otherwise short.
func Choose[T any](short, long T) T {
	if os.Getenv("FORESHOCK_SOAK") != "" {
		return long
	}
	return short
}
