package regress_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/replicas/regress"
)

func examples(rows, inputs int, truth func(row int, x []float32) float64) regress.Data {
	rng := rand.New(rand.NewPCG(1, 2))
	d := regress.Data{X: matrix.New(rows, inputs), Y: make([]float32, rows)}
	for i := range d.X.Data {
		d.X.Data[i] = float32(rng.NormFloat64())
	}
	for i := range d.Y {
		d.Y[i] = float32(truth(i, d.X.Row(i)) + 0.1*rng.NormFloat64())
	}
	return d
}

// bent has a variance of about 1.4, of which no straight line explains more than 1.
func bent(_ int, x []float32) float64 { return 100 + float64(x[0]) + math.Abs(float64(x[1])) }

func squaredError(m regress.Model, d regress.Data) (mean float64) {
	for i, y := range d.Y {
		mean += math.Pow(float64(m.Predict(d.X.Row(i))-y), 2) / float64(len(d.Y))
	}
	return mean
}

func TestEveryRegressorLearnsACurveAndIsRepeatable(t *testing.T) {
	d := examples(4000, 4, bent)
	for _, p := range regress.Grid("") {
		m, err := p.Fit(t.Context(), d.Slice(0, 3000))
		require.NoError(t, err)
		require.NoError(t, m.Validate(4))
		assert.Less(t, squaredError(m, d.Slice(3000, 4000)), 0.15, "%+v", p)

		again, _ := p.Fit(t.Context(), d.Slice(0, 3000))
		assert.Equal(t, m, again)
	}
}

func TestAnInputThatNeverVariedHasNoSay(t *testing.T) {
	d := examples(1000, 3, bent)
	for i := range d.Y {
		d.X.Row(i)[2] = 0
	}
	for _, p := range regress.Grid("") {
		m, err := p.Fit(t.Context(), d)
		require.NoError(t, err)
		assert.Equal(t, m.Predict([]float32{1, 1, 0}), m.Predict([]float32{1, 1, 5}), "%+v", p)
	}
}

func TestOneExampleIsEnoughAndNoneIsRefused(t *testing.T) {
	d := examples(1, 2, bent)
	for _, p := range regress.Grid("") {
		m, err := p.Fit(t.Context(), d)
		require.NoError(t, err)
		assert.InDelta(t, d.Y[0], m.Predict([]float32{3, 3}), 1e-4)
		_, err = p.Fit(t.Context(), d.Slice(0, 0))
		assert.ErrorIs(t, err, regress.ErrNoData)
	}
}

func TestTheSearchValidatesOnTheFuture(t *testing.T) {
	deep, idle := regress.Grid(regress.Boosting)[0], regress.Params{Kind: regress.Boosting, Trees: 1, Depth: 1, Rate: 0.01}
	reversing := func(row int, x []float32) float64 { return float64(x[0]) * math.Copysign(1, float64(1499-row)) }
	for want, d := range map[regress.Params]regress.Data{deep: examples(2000, 2, bent), idle: examples(2000, 2, reversing)} {
		got, err := regress.Search(t.Context(), []regress.Params{idle, deep}, d)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := regress.Search(ctx, regress.Grid(""), examples(100, 2, bent))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAModelThatCouldLoopOrPanicIsInvalid(t *testing.T) {
	for _, m := range []regress.Model{
		&regress.Forest{Roots: []int32{1}, Nodes: make([]regress.Node, 1)},
		&regress.Forest{Roots: []int32{0}, Nodes: []regress.Node{{Left: 1}, {Left: 1}, {}}},
		&regress.Forest{Roots: []int32{0}, Nodes: []regress.Node{{Left: 1}, {}}},
		&regress.Forest{Roots: []int32{0}, Nodes: []regress.Node{{Left: 1, Input: 2}, {}, {}}},
		&regress.Forest{Roots: []int32{0}, Nodes: []regress.Node{{Value: float32(math.NaN())}}},
		&regress.Network{Hidden: 2, Weights: make([]float32, 8)},
	} {
		assert.Error(t, m.Validate(2), "%+v", m)
	}
}

// Trees of depth 5 have about as many leaves as scikit-learn's default of 31.
func BenchmarkBoosting(b *testing.B) {
	d, p := examples(19440, 12, bent), regress.Params{Kind: regress.Boosting, Trees: 15, Rate: 0.4, Depth: 5}
	for b.Loop() {
		_, err := p.Fit(b.Context(), d)
		require.NoError(b, err)
	}
}
