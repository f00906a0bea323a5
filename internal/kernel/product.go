package kernel

// MulAdd computes c[i][j] += Σ a[i][k] * b[k][j].
func MulAdd(c, a, b Matrix) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	mulAdd(c, a.Data, a.Cols, 1, b)
}

// MulAddT computes c[i][j] += Σ a[k][i] * b[k][j].
func MulAddT(c, a, b Matrix) {
	mustFit(c.Rows == a.Cols && a.Rows == b.Rows && b.Cols == c.Cols)
	mulAdd(c, a.Data, 1, a.Cols, b)
}

// mulAdd reads a through strides, which serves a matrix and its transpose
// alike. It takes four rows of b at a time to load and store c less often.
func mulAdd(c Matrix, a []float32, rowStride, colStride int, b Matrix) {
	for i := range c.Rows {
		out, at := c.Row(i), i*rowStride
		k := 0
		for ; k+4 <= b.Rows; k, at = k+4, at+4*colStride {
			a0, a1, a2, a3 := a[at], a[at+colStride], a[at+2*colStride], a[at+3*colStride]
			b0, b1, b2, b3 := b.Row(k)[:len(out)], b.Row(k + 1)[:len(out)], b.Row(k + 2)[:len(out)], b.Row(k + 3)[:len(out)]
			for j := range out {
				out[j] += (a0*b0[j] + a1*b1[j]) + (a2*b2[j] + a3*b3[j])
			}
		}
		for ; k < b.Rows; k, at = k+1, at+colStride {
			AddScaled(out, a[at], b.Row(k))
		}
	}
}

// AddRows computes sum[j] += Σ a[i][j].
func AddRows(sum []float32, a Matrix) {
	for i := range a.Rows {
		AddScaled(sum, 1, a.Row(i))
	}
}

// SquaredDistances computes d[i][j] = Σ (a[i][k] - b[k][j])²: from each row of
// a to each column of b.
func SquaredDistances(d, a, b Matrix) {
	mustFit(d.Rows == a.Rows && a.Cols == b.Rows && b.Cols == d.Cols)
	clear(d.Data)
	for i := range a.Rows {
		out := d.Row(i)
		for k, x := range a.Row(i) {
			for j, y := range b.Row(k)[:len(out)] {
				out[j] += (x - y) * (x - y)
			}
		}
	}
}

func mustFit(fits bool) {
	if !fits {
		panic("kernel: shapes do not fit")
	}
}
