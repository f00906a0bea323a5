package kernel

// MulAdd computes c[i][j] += Σ a[i][k] * b[k][j].
func MulAdd(c, a, b Matrix) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows)
	mulAdd(&c, strided{c.Data, c.Cols, 1}, strided{a.elements(), a.Cols, 1}, &b)
}

// MulAddT computes c[i][j] += Σ a[k][i] * b[k][j].
func MulAddT(c, a, b Matrix) {
	mustFit(c.Rows == a.Cols && a.Rows == b.Rows)
	mulAdd(&c, strided{c.Data, c.Cols, 1}, strided{a.elements(), 1, a.Cols}, &b)
}

// Affine computes c[i][j] = bias[j] + Σ a[i][k] * b[k][j], for at least one k.
func Affine(c, a, b Matrix, bias []float32) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && a.Cols > 0 && len(bias) == c.Cols)
	mulAdd(&c, strided{bias, 0, 1}, strided{a.elements(), a.Cols, 1}, &b)
}

var one = []float32{1}

// AddRows computes sum[j] += Σ a[i][j].
func AddRows(sum []float32, a Matrix) {
	mulAdd(&Matrix{1, len(sum), sum}, strided{sum, 0, 1}, strided{one, 0, 0}, &a)
}

// strided is a matrix whose element i, j is data[i*row + j*col]. It also serves
// as a transpose, or as one row or number repeated.
type strided struct {
	data     []float32
	row, col int
}

func mulAdd(c *Matrix, start, a strided, b *Matrix) {
	mustFit(b.Cols == c.Cols)
	if len(c.elements()) > 0 && len(b.elements()) > 0 {
		active.multiply(*c, start, a, *b)
	}
}

// multiply computes c = start + a·b. It takes four rows of b at a time to load
// and store c less often.
func multiply(c Matrix, start, a strided, b Matrix) {
	for i := range c.Rows {
		out, at := c.Row(i), i*a.row
		copy(out, start.data[i*start.row:])
		k := 0
		for ; k+4 <= b.Rows; k, at = k+4, at+4*a.col {
			a0, a1, a2, a3 := a.data[at], a.data[at+a.col], a.data[at+2*a.col], a.data[at+3*a.col]
			b0, b1, b2, b3 := b.Row(k)[:len(out)], b.Row(k + 1)[:len(out)], b.Row(k + 2)[:len(out)], b.Row(k + 3)[:len(out)]
			for j := range out {
				out[j] += (a0*b0[j] + a1*b1[j]) + (a2*b2[j] + a3*b3[j])
			}
		}
		for ; k < b.Rows; k, at = k+1, at+a.col {
			addScaled(out, a.data[at], b.Row(k))
		}
	}
}

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shapes do not fit")
	}
}
