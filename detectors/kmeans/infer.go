package kmeans

import (
	"math"
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Infer returns what is expected of each point in each of the chosen dimensions:
// the value of the centroid that is nearest in all the others. The result has a
// row for each point, and lives in s.
//
// In the hinted dimensions, a point holds not the value in question but a guess at
// it, which counts a little. That settles ties, as with a centroid that stands for
// a rare spike in that dimension alone.
func (c *Clusters) Infer(s *Scratch, points matrix.Dense, dimensions []int, hinted ...int) matrix.Dense {
	const hintWeight = 0.02
	kernel.Transpose(&s.centroids, c.centroids())
	s.toCentroids.Resize(points.Rows, c.K)
	kernel.SquaredDistances(s.toCentroids, points, s.centroids)
	s.inferred.Resize(points.Rows, len(dimensions))
	for d, j := range dimensions {
		centres, ignored := s.centroids.Row(j), float32(1)
		if slices.Contains(hinted, j) {
			ignored -= hintWeight
		}
		for i := range points.Rows {
			x, least, nearest := points.Data[i*points.Cols+j], float32(math.MaxFloat32), 0
			for k, distance := range s.toCentroids.Row(i)[:len(centres)] {
				if rest := distance - ignored*(x-centres[k])*(x-centres[k]); rest < least {
					least, nearest = rest, k
				}
			}
			s.inferred.Row(i)[d] = centres[nearest]
		}
	}
	return s.inferred
}
