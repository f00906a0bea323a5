//go:build amd64 && !purego

package kernel

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		accelerated, active = true, set{
			multiplyAVX2, transposeAVX2, nearestAVX2, addScaledAVX2, productAVX2, addProductAVX2,
			logisticAVX2, sigmoidGradientAVX2, tanhGradientAVX2, adamStepAVX2,
		}
	}
}

const lanes = 8

// multiplyAVX2 cuts c into strips of one or two vectors, so that only a matrix
// narrower than one vector needs a mask.
func multiplyAVX2(d Dims, s strides, c, start, a, b []float32) {
	if len(c) == 0 || len(b) == 0 {
		multiply(d, s, c, start, a, b)
		return
	}
	for j, cols := 0, 0; j < d.Cols; j += cols {
		strip := doubleStripAVX2
		switch cols = d.Cols - j; {
		case cols < lanes:
			strip = narrowStripAVX2
		case cols == lanes, cols > 2*lanes && cols < 3*lanes:
			strip, cols = singleStripAVX2, lanes
		default:
			cols = min(cols, 2*lanes)
		}
		strip(&c[j], &start[j], &a[0], &b[j], d.Rows, d.Inner, cols, d.Cols, s.start, s.row, s.inner)
	}
}

// transposeAVX2 works in bands of eight rows, of which the last may overlap.
func transposeAVX2(dst, src []float32, rows, cols int) {
	if rows < lanes || cols < lanes/2 {
		transpose(dst, src, rows, cols)
		return
	}
	for i := 0; i < rows; i += lanes {
		top := min(i, rows-lanes)
		transposeBandAVX2(&dst[top], &src[top*cols], rows, cols)
	}
}
