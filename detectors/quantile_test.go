package detectors

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuantileAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x, distinct, q := make([]float32, 1+rng.IntN(200)), 1+rng.IntN(300), rng.Float64()
		for i := range x {
			x[i] = float32(rng.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(x))
		require.Equal(t, sorted[int(q*float64(len(x)))], quantile(x, q))
		require.Equal(t, sorted[int(q*float64(len(x)))], quantile(slices.Clone(sorted), q))
	}
}
