package kernel

import (
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
)

// Nearest finds, for each column j of points, the first row of centres with
// the least distance[j] = Σ (centres[index[j]][k] - points[k][j])². A point
// that has no finite distance gets row 0 and +Inf.
func Nearest(index []int32, distance []float32, centres, points matrix.Dense) {
	mustFit(centres.Cols == points.Rows && len(index) == points.Cols && len(distance) == points.Cols)
	active.nearest(index, distance, elements(&points), elements(&centres), centres.Rows, centres.Cols)
}

// SquaredDistances computes d[i][j] = Σ (a[i][k] - b[k][j])²: from each row of
// a to each column of b.
func SquaredDistances(d, a, b matrix.Dense) {
	mustFit(d.Rows == a.Rows && a.Cols == b.Rows && b.Cols == d.Cols)
	for i := range a.Rows {
		active.nearest(nil, d.Row(i), elements(&b), a.Row(i), 1, a.Cols)
	}
}

// nearest takes four centres at a time, whose sums do not wait for each other.
// The index may be nil.
func nearest(index []int32, distance, points, centres []float32, count, dimensions int) {
	centre := func(i int) []float32 { return centres[min(i, count-1)*dimensions:][:dimensions] }
	for j := range distance {
		best, least := 0, float32(math.Inf(1))
		for i := 0; i < count; i += 4 {
			c0, c1, c2, c3 := centre(i), centre(i+1), centre(i+2), centre(i+3)
			var s0, s1, s2, s3 float32
			for k := range c0 {
				x := points[k*len(distance)+j]
				s0 += (c0[k] - x) * (c0[k] - x)
				s1 += (c1[k] - x) * (c1[k] - x)
				s2 += (c2[k] - x) * (c2[k] - x)
				s3 += (c3[k] - x) * (c3[k] - x)
			}
			for n, sum := range [...]float32{s0, s1, s2, s3} {
				if sum < least {
					best, least = i+n, sum
				}
			}
		}
		if distance[j] = least; index != nil {
			index[j] = int32(best)
		}
	}
}
