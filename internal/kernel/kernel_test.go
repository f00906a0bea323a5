package kernel_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

func random(rng *rand.Rand, rows, cols int) matrix.Dense {
	m := matrix.New(rows, cols)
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
		var transposed matrix.Dense
		kernel.Transpose(&transposed, a)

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

func TestAffineAndAddRowsMatchTheirDefinitions(t *testing.T) {
	a := matrix.Dense{Rows: 2, Cols: 2, Data: []float32{1, 2, 3, 4}}
	b := matrix.Dense{Rows: 2, Cols: 3, Data: []float32{1, 0, -1, 0, 1, 2}}
	c, sum := matrix.New(2, 3), []float32{100, 0, 0}
	kernel.Affine(c, a, b, []float32{10, 20, 30})
	assert.Equal(t, []float32{11, 22, 33, 13, 24, 35}, c.Data)
	kernel.AddRows(sum, c)
	assert.Equal(t, []float32{124, 46, 68}, sum)
}

func TestNearestTakesTheFirstOfEqualsAndSurvivesNaN(t *testing.T) {
	centres := matrix.Dense{Rows: 6, Cols: 1, Data: []float32{9, 0, 2, 9, 2, 20}}
	points := matrix.Dense{Rows: 1, Cols: 4, Data: []float32{1, 3, 23, float32(math.NaN())}}
	index, distance := make([]int32, 4), make([]float32, 4)
	kernel.Nearest(index, distance, centres, points)
	assert.Equal(t, []int32{1, 2, 5, 0}, index)
	assert.Equal(t, []float32{1, 1, 9, float32(math.Inf(1))}, distance)
}

func TestARowsResultDoesNotDependOnItsBatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for cols := 1; cols <= 41; cols++ {
		a, b, bias := random(rng, 15, 11), random(rng, 11, cols), random(rng, 1, cols)
		layer := func(a matrix.Dense) matrix.Dense {
			c := matrix.New(a.Rows, cols)
			kernel.Affine(c, a, b, bias.Data)
			kernel.Tanh(c.Data, c.Data)
			kernel.AddProduct(c.Data, c.Data, c.Data)
			return c
		}
		together := layer(a)
		for i := range a.Rows {
			require.Equal(t, together.Row(i), layer(a.Slice(i, i+1)).Data, "%d columns, row %d", cols, i)
		}
	}
}

func TestStorageShorterThanItsShapePanics(t *testing.T) {
	full, short := matrix.New(8, 8), matrix.Dense{Rows: 8, Cols: 8, Data: make([]float32, 63)}
	for i, call := range []func(){
		func() { kernel.MulAdd(short, full, full) },
		func() { kernel.MulAdd(full, short, full) },
		func() { kernel.MulAddT(full, short, full) },
		func() { kernel.MulAdd(full, full, short) },
		func() { kernel.Affine(full, full, full, make([]float32, 7)) },
		func() { kernel.AddRows(make([]float32, 7), full) },
		func() { kernel.SquaredDistances(full, full, short) },
		func() { kernel.Nearest(make([]int32, 8), make([]float32, 8), short, full) },
		func() { kernel.Sigmoid(full.Data, short.Data) },
		func() { kernel.Product(full.Data, full.Data, short.Data) },
		func() { kernel.NewAdam(63).Step(full.Data, full.Data, 1) },
		func() { kernel.Transpose(new(matrix.Dense), short) },
	} {
		assert.Panics(t, call, "call %d", i)
	}
}

// Training finds out that it has diverged from the NaN in its weights.
func TestActivationsPassNaNOn(t *testing.T) {
	x := slices.Repeat([]float32{float32(math.NaN())}, 9)
	kernel.Sigmoid(x, x)
	for _, v := range x {
		assert.True(t, math.IsNaN(float64(v)))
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
