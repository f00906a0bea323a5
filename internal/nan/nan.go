// Package nan has the float32 forms of math.NaN and math.IsNaN. Throughout
// Foreshock, NaN stands for a value that is absent.
package nan

import "math"

// Value returns a NaN.
func Value() float32 { return float32(math.NaN()) }

// Is reports whether x is NaN.
func Is(x float32) bool { return math.IsNaN(float64(x)) }
