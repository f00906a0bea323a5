package kernel_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/kernel"
)

func random(rng *rand.Rand, rows, cols int) kernel.Matrix {
	m := kernel.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func TestProductsMatchTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		rows, inner, cols := 1+rng.IntN(19), rng.IntN(19), 1+rng.IntN(35)
		a, b, start := random(rng, rows, inner), random(rng, inner, cols), random(rng, rows, cols)
		var transposed kernel.Matrix
		transposed.Transpose(a)

		plain, viaTranspose, distances := start, start, start
		plain.Data, viaTranspose.Data, distances.Data = slices.Clone(start.Data), slices.Clone(start.Data), slices.Clone(start.Data)
		kernel.MulAdd(plain, a, b)
		kernel.MulAddT(viaTranspose, transposed, b)
		kernel.SquaredDistances(distances, a, b)

		for i := range rows {
			for j := range cols {
				product, distance := float64(start.Row(i)[j]), 0.0
				for k := range inner {
					x, y := float64(a.Row(i)[k]), float64(b.Row(k)[j])
					product += x * y
					distance += (x - y) * (x - y)
				}
				require.InDelta(t, product, plain.Row(i)[j], 1e-4)
				require.InDelta(t, product, viaTranspose.Row(i)[j], 1e-4)
				require.InDelta(t, distance, distances.Row(i)[j], 1e-4)
			}
		}
	}
}

func TestActivationsAreAccurateEverywhere(t *testing.T) {
	x := []float32{-math.MaxFloat32, -1e6, 1e6, math.MaxFloat32}
	for v := float32(-40); v < 40; v += 0.013 {
		x = append(x, v)
	}
	sigmoid, tanh := make([]float32, len(x)), make([]float32, len(x))
	kernel.Sigmoid(sigmoid, x)
	kernel.Tanh(tanh, x)
	for i, v := range x {
		require.InDelta(t, 1/(1+math.Exp(-float64(v))), sigmoid[i], 5e-7, "sigmoid(%v)", v)
		require.InDelta(t, math.Tanh(float64(v)), tanh[i], 5e-7, "tanh(%v)", v)
	}
}

func TestAdamFollowsThePublishedUpdate(t *testing.T) {
	weights, adam := []float32{1}, kernel.NewAdam(1)
	want, mean, square := 1.0, 0.0, 0.0
	for step, g := range []float64{0.5, -2, 0.01, 3} {
		adam.Step(weights, []float32{float32(g)}, 0.1)

		mean, square = 0.9*mean+0.1*g, 0.999*square+0.001*g*g
		n := float64(step + 1)
		want -= 0.1 * mean / (1 - math.Pow(0.9, n)) / (math.Sqrt(square/(1-math.Pow(0.999, n))) + 1e-8)
		assert.InDelta(t, want, weights[0], 1e-5)
	}
}

func TestFinite(t *testing.T) {
	assert.True(t, kernel.Finite([]float32{0, -math.MaxFloat32}))
	assert.False(t, kernel.Finite([]float32{0, float32(math.Inf(-1))}))
	assert.False(t, kernel.Finite([]float32{float32(math.NaN())}))
}
