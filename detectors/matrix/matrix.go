// Package matrix holds the table of numbers that detectors and regressors take and return.
package matrix

import "slices"

// Dense is a matrix stored row by row. In a batch, a row is one sample.
type Dense struct {
	Rows, Cols int
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Dense {
	return Dense{rows, cols, make([]float32, rows*cols)}
}

// Resize gives m a new shape, in its old storage where that is large enough.
// The contents are unspecified.
func (m *Dense) Resize(rows, cols int) {
	m.Rows, m.Cols, m.Data = rows, cols, slices.Grow(m.Data[:0], rows*cols)[:rows*cols]
}

// Row returns row i, sharing m's storage.
func (m Dense) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Slice returns the rows from up to to, sharing m's storage.
func (m Dense) Slice(from, to int) Dense {
	return Dense{to - from, m.Cols, m.Data[from*m.Cols : to*m.Cols]}
}

// Gather makes m the chosen rows of src: m[i] = src[rows[i]].
func (m *Dense) Gather(src Dense, rows []int) {
	m.Resize(len(rows), src.Cols)
	for i, row := range rows {
		copy(m.Data[i*m.Cols:], src.Data[row*m.Cols:][:m.Cols])
	}
}

// Fill sets every row of m: m[i] = row.
func (m Dense) Fill(row []float32) {
	for i := range m.Rows {
		copy(m.Row(i), row)
	}
}
