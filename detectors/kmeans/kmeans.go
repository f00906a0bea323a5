// Package kmeans describes healthy data by a few centroids. A point far from
// all of them is anomalous.
package kmeans

import (
	"errors"
	"fmt"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Clusters is a trained set of centroids. It is never changed, so it can be
// shared.
type Clusters struct {
	K, Dimensions int
	Centroids     []float32 // one after another
}

// Centroid returns the centre of cluster k.
func (c *Clusters) Centroid(k int) []float32 { return c.matrix().Row(k) }

func (c *Clusters) matrix() kernel.Matrix {
	return kernel.Matrix{Rows: c.K, Cols: c.Dimensions, Data: c.Centroids}
}

// Match is the centroid nearest to a point.
type Match struct {
	Cluster         int
	SquaredDistance float32
}

// Scratch is the working memory of a search. Its zero value is ready, and
// reusing it, with any clusters, avoids allocation.
type Scratch struct {
	transposed, distances kernel.Matrix
	matches               []Match
}

// Nearest matches each row of points. The result lives in s.
func (c *Clusters) Nearest(s *Scratch, points kernel.Matrix) []Match {
	const block = 256 // rows at a time, so that their distances stay in cache
	s.transposed.Transpose(c.matrix())
	s.matches = s.matches[:0]
	for from := 0; from < points.Rows; from += block {
		part := points.Slice(from, min(from+block, points.Rows))
		s.distances.Resize(part.Rows, c.K)
		kernel.SquaredDistances(s.distances, part, s.transposed)
		for i := range part.Rows {
			distances := s.distances.Row(i)
			best := Match{0, distances[0]}
			for k, d := range distances {
				if d < best.SquaredDistance {
					best = Match{k, d}
				}
			}
			s.matches = append(s.matches, best)
		}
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
