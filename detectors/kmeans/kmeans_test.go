package kmeans_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/matrix"
)

var centres = [][]float32{{0, 0, 0}, {10, 0, 0}, {0, 10, 0}, {0, 0, 10}, {10, 10, 10}}

func blobs(rng *rand.Rand, k int) matrix.Dense {
	points := matrix.New(150*k, 3)
	for i := range points.Rows {
		for j, x := range centres[i%k] {
			points.Row(i)[j] = x + 0.3*float32(rng.NormFloat64())
		}
	}
	return points
}

func TestTheElbowFindsKnownClusters(t *testing.T) {
	for k := 2; k <= len(centres); k++ {
		for seed := range uint64(5) {
			rng := rand.New(rand.NewPCG(seed, 0))
			c, err := kmeans.Train(t.Context(), blobs(rng, k), kmeans.Settings{K: 10, Elbow: true}, rng)
			require.NoError(t, err)
			require.Equal(t, k, c.K, "seed %d", seed)

			for _, centre := range centres[:k] {
				match := c.Nearest(new(kmeans.Scratch), matrix.Dense{Rows: 1, Cols: 3, Data: centre})[0]
				assert.InDeltaSlice(t, centre, c.Centroid(match.Cluster), 0.1)
			}
		}
	}
}

func TestConstantDataGivesOneCluster(t *testing.T) {
	points := matrix.Dense{Rows: 3, Cols: 1, Data: []float32{7, 7, 7}}
	for _, elbow := range []bool{false, true} {
		c, err := kmeans.Train(t.Context(), points, kmeans.Settings{K: 10, Elbow: elbow}, rand.New(rand.NewPCG(1, 2)))
		require.NoError(t, err)
		assert.Equal(t, []float32{7}, c.Centroids)
	}
}

func TestNearestGivesTheSquaredDistance(t *testing.T) {
	c := kmeans.Clusters{K: 2, Dimensions: 2, Centroids: []float32{0, 0, 10, 10}}
	points := matrix.Dense{Rows: 2, Cols: 2, Data: []float32{3, 4, 10, 8}}
	assert.Equal(t, []kmeans.Match{{Cluster: 0, SquaredDistance: 25}, {Cluster: 1, SquaredDistance: 4}}, c.Nearest(new(kmeans.Scratch), points))
}

func TestMotionDifferencesSmoothsAndLags(t *testing.T) {
	squares := matrix.Dense{Rows: 9, Cols: 1, Data: []float32{0, 1, 4, 9, 16, 25, 36, 49, 64}}
	published := kmeans.Motion{Difference: 1, Smooth: 3, Lags: 5}
	require.Equal(t, 8, published.Lookback())

	var got matrix.Dense
	published.Describe(&got, squares, []int{8}, []int{0})
	// The differences are 1, 3, ... 15, and the mean of three is the middle one.
	assert.Equal(t, []float32{13, 11, 9, 7, 5, 3}, got.Data)
}
