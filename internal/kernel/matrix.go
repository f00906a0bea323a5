// Package kernel holds the few batched float32 operations in which training
// and scoring spend their time. Each function's comment is its equivalent loop.
// They run as AVX2 assembly where the processor has it, and as plain Go
// elsewhere or under the build tag purego.
//
// Shapes are the caller's duty and a mismatch panics, so anything read from a
// file is validated before it gets here.
package kernel

import (
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
)

// Resize gives each slice the length n, in its old storage where that is large
// enough. The contents are unspecified.
func Resize[T any](n int, each ...*[]T) {
	for _, s := range each {
		*s = slices.Grow((*s)[:0], n)[:n]
	}
}

// elements panics unless m's storage covers its shape, which assembly takes on trust.
func elements(m *matrix.Dense) []float32 { return m.Data[:m.Rows*m.Cols] }

// Transpose makes dst the transpose of src: dst[j][i] = src[i][j].
func Transpose(dst *matrix.Dense, src matrix.Dense) {
	dst.Resize(src.Cols, src.Rows)
	active.transpose(dst.Data, elements(&src), src.Rows, src.Cols)
}

func transpose(dst, src []float32, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*cols:][:cols] {
			dst[j*rows+i] = v
		}
	}
}

// Carver cuts matrices out of one flat slice, so that a network's parameters
// can be stored, checked and optimised as a single vector.
type Carver []float32

// Next cuts the next matrix.
func (c *Carver) Next(rows, cols int) matrix.Dense {
	m := matrix.Dense{Rows: rows, Cols: cols, Data: (*c)[: rows*cols : rows*cols]}
	*c = (*c)[rows*cols:]
	return m
}
