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
func multiplyAVX2(c Matrix, start, a strided, b Matrix) {
	for j, cols := 0, 0; j < c.Cols; j += cols {
		strip := doubleStripAVX2
		switch cols = c.Cols - j; {
		case cols < lanes:
			strip = narrowStripAVX2
		case cols == lanes, cols > 2*lanes && cols < 3*lanes:
			strip, cols = singleStripAVX2, lanes
		default:
			cols = min(cols, 2*lanes)
		}
		strip(&c.Data[j], &start.data[j], &a.data[0], &b.Data[j], c.Rows, b.Rows, cols, c.Cols, start.row, a.row, a.col)
	}
}

// transposeAVX2 works in bands of eight rows, of which the last may overlap.
func transposeAVX2(dst []float32, src Matrix) {
	if src.Rows < lanes || src.Cols < lanes/2 {
		transpose(dst, src)
		return
	}
	for i := 0; i < src.Rows; i += lanes {
		top := min(i, src.Rows-lanes)
		transposeBandAVX2(&dst[top], &src.Data[top*src.Cols], src.Rows, src.Cols)
	}
}
