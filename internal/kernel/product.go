package kernel

// Dims is the shape of a product: c is Rows × Cols, a is Rows × Inner and b is
// Inner × Cols. Its methods take bare slices, for loops over matrices so small
// that copying a Matrix costs more than multiplying it.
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
func MulAdd(c, a, b Matrix) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.MulAdd(c.Data, a.Data, b.Data)
}

// MulAddT is Dims.MulAddT for matrices.
func MulAddT(c, a, b Matrix) {
	mustFit(c.Rows == a.Cols && a.Rows == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.MulAddT(c.Data, a.Data, b.Data)
}

// Affine is Dims.Affine for matrices.
func Affine(c, a, b Matrix, bias []float32) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	Dims{c.Rows, b.Rows, c.Cols}.Affine(c.Data, a.Data, b.Data, bias)
}

var one = []float32{1}

// AddRows computes sum[j] += Σ a[i][j].
func AddRows(sum []float32, a Matrix) {
	Dims{1, a.Rows, a.Cols}.multiply(sum, sum, one, a.Data, strides{})
}

// strides lets one kernel serve every product. It computes
//
//	c[i][j] = start[i*s.start + j] + Σ a[i*s.row + k*s.inner] * b[k][j]
type strides struct{ start, row, inner int }

func (d Dims) multiply(c, start, a, b []float32, s strides) {
	active.multiply(d, s, c[:d.Rows*d.Cols], start, a, b[:d.Inner*d.Cols])
}

// multiply keeps eight sums in registers, and then four, and then one.
func multiply(d Dims, s strides, c, start, a, b []float32) {
	for i := range d.Rows {
		out, from, left := c[i*d.Cols:][:d.Cols], start[i*s.start:][:d.Cols], i*s.row
		j := 0
		for ; j+8 <= d.Cols; j += 8 {
			v := (*[8]float32)(from[j:])
			s0, s1, s2, s3, s4, s5, s6, s7 := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
			for p, q := left, j; q < len(b); p, q = p+s.inner, q+d.Cols {
				x, y := a[p], b[q:q+8:q+8]
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
				s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
			}
			v = (*[8]float32)(out[j:])
			v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] = s0, s1, s2, s3, s4, s5, s6, s7
		}
		for ; j+4 <= d.Cols; j += 4 {
			s0, s1, s2, s3 := from[j], from[j+1], from[j+2], from[j+3]
			for p, q := left, j; q < len(b); p, q = p+s.inner, q+d.Cols {
				x, y := a[p], b[q:q+4:q+4]
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
			}
			out[j], out[j+1], out[j+2], out[j+3] = s0, s1, s2, s3
		}
		for ; j < d.Cols; j++ {
			sum := from[j]
			for p, q := left, j; q < len(b); p, q = p+s.inner, q+d.Cols {
				sum += a[p] * b[q]
			}
			out[j] = sum
		}
	}
}

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shapes do not fit")
	}
}
