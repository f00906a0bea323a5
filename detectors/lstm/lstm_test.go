package lstm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

type gate struct{ input, recurrent, bias matrix.Dense }

type parameters struct {
	layers         [][gateCount]gate
	head, headBias matrix.Dense
}

// documentedLayout reads the weights in the order of docs/model-format.md.
func documentedLayout(n *Network) (p parameters) {
	flat, cells, width := kernel.Carver(n.Weights), n.Shape.Cells, n.Inputs
	for range n.Shape.Layers {
		var layer [gateCount]gate
		for _, g := range []int{inputGate, forgetGate, outputGate, candidate} {
			layer[g] = gate{flat.Next(width, cells), flat.Next(cells, cells), flat.Next(1, cells)}
		}
		p.layers, width = append(p.layers, layer), cells
	}
	p.head, p.headBias = flat.Next(cells, len(n.Heads)), flat.Next(1, len(n.Heads))
	return p
}

// textbookLoss is the mean squared error by the usual equations, one number at
// a time and in float64, so that finite differences of it are exact enough.
func textbookLoss(n *Network, series matrix.Dense, targets []int) float64 {
	p := documentedLayout(n)
	dot := func(x []float64, m matrix.Dense, col int) (sum float64) {
		for i, v := range x {
			sum += v * float64(m.Row(i)[col])
		}
		return sum
	}
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

	var loss float64
	for _, target := range targets {
		var sequence [][]float64
		for t := target - n.Shape.Steps; t < target; t++ {
			var row []float64
			for _, v := range series.Row(t) {
				row = append(row, float64(v))
			}
			sequence = append(sequence, row)
		}
		for _, layer := range p.layers {
			h, c := make([]float64, n.Shape.Cells), make([]float64, n.Shape.Cells)
			for t, x := range sequence {
				next := make([]float64, len(h))
				for j := range h {
					z := func(g int) float64 {
						return dot(x, layer[g].input, j) + dot(h, layer[g].recurrent, j) + float64(layer[g].bias.Data[j])
					}
					c[j] = sigmoid(z(forgetGate))*c[j] + sigmoid(z(inputGate))*math.Tanh(z(candidate))
					next[j] = sigmoid(z(outputGate)) * math.Tanh(c[j])
				}
				h, sequence[t] = next, next
			}
		}
		for head, column := range n.Heads {
			miss := dot(sequence[len(sequence)-1], p.head, head) + float64(p.headBias.Data[head]-series.Row(target)[column])
			loss += miss * miss
		}
	}
	return loss / float64(len(targets)*len(n.Heads))
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	var b backpropagation // shared, to show that one shape leaves nothing behind for the next
	for _, shape := range []Shape{{Steps: 4, Layers: 2, Cells: 8}, {Steps: 1, Layers: 1, Cells: 3}, {Steps: 5, Layers: 3, Cells: 2}, {Steps: 2, Layers: 1, Cells: 19}} {
		rng := rand.New(rand.NewPCG(1, 2))
		series := matrix.New(12, 5)
		for i := range series.Data {
			series.Data[i] = float32(rng.NormFloat64())
		}
		n, batch := newNetwork(shape, series.Cols, []int{0, 2, 4}, rng), []int{5, 11, 8}
		gradient := make([]float32, len(n.Weights))
		b.gradient(gradient, n, series, series, batch)

		for i, w := range n.Weights {
			above, below := w+1e-3, w-1e-3
			n.Weights[i] = above
			rise := textbookLoss(n, series, batch)
			n.Weights[i] = below
			rise -= textbookLoss(n, series, batch)
			n.Weights[i] = w
			want := rise / float64(above-below)
			require.InDelta(t, want, gradient[i], 2e-7+1e-3*math.Abs(want), "%+v, weight %d", shape, i)
		}
	}
}

func wave(rows int) (series matrix.Dense, targets []int) {
	series = matrix.New(rows, 1)
	for i := range series.Data {
		series.Data[i] = float32(math.Sin(float64(i) * 0.9))
		targets = append(targets, i)
	}
	return series, targets[4:]
}

var quick = Settings{Shape{Steps: 4, Layers: 2, Cells: 8}, descent.Schedule{Epochs: 20, Batch: 8, Rate: 0.01}}

// One value of a wave does not tell the next: that takes memory of its direction.
func TestLearnsToContinueAWave(t *testing.T) {
	series, targets := wave(300)
	n, err := Train(t.Context(), series, targets[:200], []int{0}, quick, rand.New(rand.NewPCG(1, 2)))
	require.NoError(t, err)

	unseen := targets[200:]
	predicted := n.Predict(new(Scratch), series, unseen)
	for i, target := range unseen {
		assert.InDelta(t, series.Data[target], predicted.Data[i], 0.1)
	}
}

func TestAPredictionIsTheSameInAnyBatchAndAllocatesNothing(t *testing.T) {
	var s Scratch
	rng := rand.New(rand.NewPCG(1, 2))
	for _, cells := range []int{16, 3, 8, 21} {
		series := matrix.New(40, 10)
		for i := range series.Data {
			series.Data[i] = float32(rng.NormFloat64())
		}
		n := newNetwork(Shape{Steps: 4, Layers: 2, Cells: cells}, series.Cols, []int{0, 4, 9}, rng)
		_, targets := wave(series.Rows - 1)
		together := n.Predict(new(Scratch), series, targets)
		for i := range targets {
			require.Equal(t, together.Row(i), n.Predict(&s, series, targets[i:i+1]).Data)
		}
		assert.Zero(t, testing.AllocsPerRun(1, func() { n.Predict(&s, series, targets) }))
	}
}

func TestTrainingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	series, targets := wave(50)
	_, err := Train(ctx, series, targets, []int{0}, quick, rand.New(rand.NewPCG(1, 2)))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestValidateRefusesWhatWouldPanic(t *testing.T) {
	good := newNetwork(quick.Shape, 3, []int{1}, rand.New(rand.NewPCG(1, 2)))
	require.NoError(t, good.Validate())
	for want, damage := range map[string]func(*Network){
		"a dimension of 0":      func(n *Network) { n.Shape.Layers = 0 },
		"predicts no column":    func(n *Network) { n.Heads = []int{-1} },
		"where its shape needs": func(n *Network) { n.Weights = n.Weights[1:] },
		"not finite":            func(n *Network) { n.Weights[7] = float32(math.NaN()) },
	} {
		n := *good
		n.Weights = slices.Clone(n.Weights)
		damage(&n)
		assert.ErrorContains(t, n.Validate(), want)
	}
}
