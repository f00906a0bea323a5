package kernel

import "github.com/foreshock/foreshock/detectors/matrix"

// Dims is the shape of a product: c is Rows × Cols, a is Rows × Inner and b is
// Inner × Cols. Its methods take bare slices, for loops over matrices so small
// that copying a matrix.Dense costs more than multiplying it.
type Dims struct{ Rows, Inner, Cols int }

// MulAdd computes c[i][j] += Σ a[i][k] * b[k][j].
func (d Dims) MulAdd(c, a, b []float32) {
	d.multiply(c, c, a[:d.Rows*d.Inner], b, strides{d.Cols, d.Inner, 1})
}

// MulAddT computes c[i][j] += Σ a[k][i] * b[k][j].
func (d Dims) MulAddT(c, a, b []float32) {
	d.multiply(c, c, a[:d.Rows*d.Inner], b, strides{d.Cols, 1, d.Rows})
}

// Affine computes c[i][j] = bias[j] + Σ a[i][k] * b[k][j].
func (d Dims) Affine(c, a, b, bias []float32) {
	d.multiply(c, bias[:d.Cols], a[:d.Rows*d.Inner], b, strides{0, d.Inner, 1})
}

// MulAdd is Dims.MulAdd for matrices.
func MulAdd(c, a, b matrix.Dense) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.MulAdd(c.Data, a.Data, b.Data)
}

// MulAddT is Dims.MulAddT for matrices.
func MulAddT(c, a, b matrix.Dense) {
	mustFit(c.Rows == a.Cols && a.Rows == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.MulAddT(c.Data, a.Data, b.Data)
}

// Affine is Dims.Affine for matrices.
func Affine(c, a, b matrix.Dense, bias []float32) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.Affine(c.Data, a.Data, b.Data, bias)
}

var one = []float32{1}

// AddRows computes sum[j] += Σ a[i][j].
func AddRows(sum []float32, a matrix.Dense) {
	Dims{1, a.Rows, a.Cols}.multiply(sum, sum, one, a.Data, strides{})
}

// strides lets one kernel serve every product. It computes
//
//	c[i][j] = start[i*s.start + j] + Σ a[i*s.row + k*s.inner] * b[k][j]
type strides struct{ start, row, inner int }

func (d Dims) multiply(c, start, a, b []float32, s strides) {
	active.multiply(d, s, c[:d.Rows*d.Cols], start, a, b[:d.Inner*d.Cols])
}

// multiply works on two rows of c at a time, so that each number of b is loaded
// half as often. An odd last row is paired with itself.
func multiply(d Dims, s strides, c, start, a, b []float32) {
	row := func(m []float32, i int) []float32 { return m[i*d.Cols:][:d.Cols] }
	for i := range d.Rows {
		copy(row(c, i), start[i*s.start:])
	}
	for i := 0; i < d.Rows; i += 2 {
		next := min(i+1, d.Rows-1)
		upper, lower := row(c, i), row(c, next)
		p, q, k := i*s.row, next*s.row, 0
		for step := s.inner; k+4 <= d.Inner; k, p, q = k+4, p+4*step, q+4*step {
			addFourRows(upper, lower, b[k*d.Cols:], a[p], a[p+step], a[p+2*step], a[p+3*step], a[q], a[q+step], a[q+2*step], a[q+3*step])
		}
		for ; k < d.Inner; k, p, q = k+1, p+s.inner, q+s.inner {
			u, l := a[p], a[q]
			for j, y := range row(b, k) {
				upper[j], lower[j] = upper[j]+u*y, lower[j]+l*y
			}
		}
	}
}

// addFourRows adds the first four rows of b to upper and lower, each row with
// its own two weights.
func addFourRows(upper, lower, b []float32, u0, u1, u2, u3, l0, l1, l2, l3 float32) {
	n := len(upper)
	lower, b0, b1, b2, b3 := lower[:n], b[:n], b[n:][:n], b[2*n:][:n], b[3*n:][:n]
	for j := range upper {
		upper[j], lower[j] = upper[j]+u0*b0[j]+u1*b1[j]+u2*b2[j]+u3*b3[j], lower[j]+l0*b0[j]+l1*b1[j]+l2*b2[j]+l3*b3[j]
	}
}

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shapes do not fit")
	}
}
