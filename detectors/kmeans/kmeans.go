// Package kmeans describes healthy data by a few centroids. A point far from
// all of them is anomalous.
package kmeans

import (
	"errors"
	"fmt"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Clusters is a trained set of centroids. It is never changed, so it can be
// shared.
type Clusters struct {
	K, Dimensions int
	Centroids     []float32 // one after another
}

// Centroid returns the centre of cluster k.
func (c *Clusters) Centroid(k int) []float32 { return c.centroids().Row(k) }

func (c *Clusters) centroids() matrix.Dense {
	return matrix.Dense{Rows: c.K, Cols: c.Dimensions, Data: c.Centroids}
}

// Match is the centroid nearest to a point.
type Match struct {
	Cluster         int
	SquaredDistance float32
}

// Scratch holds the buffers of a search. Its zero value is ready, and
// reusing it, with any clusters, avoids allocation.
type Scratch struct {
	points    matrix.Dense // a column each
	clusters  []int32
	distances []float32
	matches   []Match

	centroids, toCentroids, inferred matrix.Dense
}

func (s *Scratch) load(points matrix.Dense) {
	kernel.Transpose(&s.points, points)
	kernel.Resize(points.Rows, &s.clusters)
	kernel.Resize(points.Rows, &s.distances)
}

// Nearest matches each row of points. The result lives in s.
func (c *Clusters) Nearest(s *Scratch, points matrix.Dense) []Match {
	s.load(points)
	kernel.Nearest(s.clusters, s.distances, c.centroids(), s.points)
	s.matches = s.matches[:0]
	for i, k := range s.clusters {
		s.matches = append(s.matches, Match{int(k), s.distances[i]})
	}
	return s.matches
}

// Validate reports whether clusters from outside are safe to use.
func (c *Clusters) Validate() error {
	const largest = 1 << 16 // keeps the product below from overflowing
	if min(c.K, c.Dimensions) < 1 || max(c.K, c.Dimensions) > largest || len(c.Centroids) != c.K*c.Dimensions {
		return fmt.Errorf("%d numbers for %d centroids of %d dimensions", len(c.Centroids), c.K, c.Dimensions)
	}
	if !kernel.Finite(c.Centroids) {
		return errors.New("a centroid is not finite")
	}
	return nil
}
