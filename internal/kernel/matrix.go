// Package kernel holds the few batched float32 operations in which training
// and scoring spend their time. Each function's comment is its equivalent loop.
// They run as AVX2 assembly where the processor has it, and as plain Go
// elsewhere or under the build tag purego.
//
// Shapes are the caller's duty and a mismatch panics, so anything read from a
// file is validated before it gets here.
package kernel

import "slices"

// Matrix is a dense matrix stored row by row. In a batch, a row is one sample.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, make([]float32, rows*cols)}
}

// Resize gives m a new shape, in its old storage where that is large enough.
// The contents are unspecified.
func (m *Matrix) Resize(rows, cols int) {
	m.Rows, m.Cols = rows, cols
	Resize(rows*cols, &m.Data)
}

// Resize gives each slice the length n, in its old storage where that is large
// enough. The contents are unspecified.
func Resize[T any](n int, each ...*[]T) {
	for _, s := range each {
		*s = slices.Grow((*s)[:0], n)[:n]
	}
}

// elements panics unless m's storage covers its shape, which assembly takes on trust.
func (m *Matrix) elements() []float32 { return m.Data[:m.Rows*m.Cols] }

// Row returns row i, sharing m's storage.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Slice returns the rows from up to to, sharing m's storage.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.Data[from*m.Cols : to*m.Cols]}
}

// Gather makes m the chosen rows of src: m[i] = src[rows[i]].
func (m *Matrix) Gather(src Matrix, rows []int) {
	m.Resize(len(rows), src.Cols)
	for i, row := range rows {
		copy(m.Data[i*m.Cols:], src.Data[row*m.Cols:][:m.Cols])
	}
}

// Transpose makes m the transpose of src: m[j][i] = src[i][j].
func (m *Matrix) Transpose(src Matrix) {
	m.Resize(src.Cols, src.Rows)
	active.transpose(m.Data, src.elements(), src.Rows, src.Cols)
}

func transpose(dst, src []float32, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*cols:][:cols] {
			dst[j*rows+i] = v
		}
	}
}

// Fill sets every row of m: m[i] = row.
func (m Matrix) Fill(row []float32) {
	for i := range m.Rows {
		copy(m.Row(i), row)
	}
}

// Carver cuts matrices out of one flat slice, so that a network's parameters
// can be stored, checked and optimised as a single vector.
type Carver []float32

// Next cuts the next matrix.
func (c *Carver) Next(rows, cols int) Matrix {
	m := Matrix{rows, cols, (*c)[: rows*cols : rows*cols]}
	*c = (*c)[rows*cols:]
	return m
}
