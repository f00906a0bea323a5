package kmeans

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Settings says how many clusters to look for.
type Settings struct {
	K     int
	Elbow bool // try 1 to K clusters and keep the count at the elbow
}

// Train clusters the rows of points, of which there must be at least one. It
// finds fewer clusters than asked for if there are too few distinct points.
func Train(ctx context.Context, points matrix.Dense, settings Settings, rng *rand.Rand) (*Clusters, error) {
	first := settings.K
	if settings.Elbow {
		first = 1
	}
	var s Scratch
	s.load(points)
	var fits []*Clusters
	var distortions []float64
	for k := first; k <= settings.K; k++ {
		c := seed(&s, points, k, rng)
		distortion, err := c.refine(ctx, &s, points)
		if err != nil {
			return nil, err
		}
		fits, distortions = append(fits, c), append(distortions, distortion)
	}
	return fits[elbow(distortions)], nil
}

// elbow returns the index at which a falling curve lies farthest below the
// line between its ends. It works on the root of the distortion, a distance,
// because the first drop in the squares dwarfs all later ones.
func elbow(distortions []float64) int {
	last := len(distortions) - 1
	top, bottom := math.Sqrt(distortions[0]), math.Sqrt(distortions[last])
	best, deepest := 0, 0.0
	for i := 1; i < last; i++ {
		line := top + (bottom-top)*float64(i)/float64(last)
		if depth := line - math.Sqrt(distortions[i]); depth > deepest {
			best, deepest = i, depth
		}
	}
	return best
}

// seed picks k starting centroids by k-means++: each is drawn with a chance in
// proportion to its squared distance from those before it.
func seed(s *Scratch, points matrix.Dense, k int, rng *rand.Rand) *Clusters {
	c := &Clusters{Dimensions: points.Cols}
	gaps := make([]float32, points.Rows)
	for next := rng.IntN(points.Rows); ; {
		c.Centroids = append(c.Centroids, points.Row(next)...)
		if c.K++; c.K == k {
			return c
		}
		kernel.SquaredDistances(matrix.Dense{Rows: 1, Cols: points.Rows, Data: s.distances}, points.Slice(next, next+1), s.points)
		var total float64
		for i, d := range s.distances {
			if c.K == 1 || d < gaps[i] {
				gaps[i] = d
			}
			total += float64(gaps[i])
		}
		if total == 0 {
			return c
		}
		draw := total * rng.Float64()
		for next = range gaps {
			if draw -= float64(gaps[next]); draw < 0 {
				break
			}
		}
	}
}

// refine runs Lloyd's algorithm and returns the distortion: the sum of squared
// distances from each point to its centroid.
func (c *Clusters) refine(ctx context.Context, s *Scratch, points matrix.Dense) (float64, error) {
	const (
		maxRounds = 50
		settled   = 1e-3 // a round that gains a smaller share of the distortion is the last
	)
	sums := make([]float64, len(c.Centroids))
	sizes := make([]int, c.K)
	previous := math.Inf(1)
	for round := 1; ; round++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		clear(sums)
		clear(sizes)
		var distortion float64
		kernel.Nearest(s.clusters, s.distances, c.centroids(), s.points)
		for i, k := range s.clusters {
			distortion += float64(s.distances[i])
			sizes[k]++
			sum := sums[int(k)*c.Dimensions:][:c.Dimensions]
			for j, x := range points.Row(i)[:len(sum)] {
				sum[j] += float64(x)
			}
		}
		if round == maxRounds || distortion >= previous*(1-settled) {
			return distortion, nil
		}
		previous = distortion
		for i, sum := range sums {
			if size := sizes[i/c.Dimensions]; size > 0 {
				c.Centroids[i] = float32(sum / float64(size))
			}
		}
	}
}
