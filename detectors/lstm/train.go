package lstm

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/nan"
)

// Settings says what to train and how.
type Settings struct {
	Shape    Shape
	Schedule descent.Schedule
}

// Train fits a network that predicts the columns named by heads, with the
// least mean squared error over the target rows of series. The Steps rows
// before each target must lead up to it.
func Train(ctx context.Context, series matrix.Dense, targets, heads []int, settings Settings, rng *rand.Rand) (*Network, error) {
	return TrainOn(ctx, series, series, targets, heads, settings, rng)
}

// TrainOn is Train for heads that are columns of answers, which has a row for
// each of series. An answer that is NaN is not learned from.
func TrainOn(ctx context.Context, series, answers matrix.Dense, targets, heads []int, settings Settings, rng *rand.Rand) (*Network, error) {
	n := newNetwork(settings.Shape, series.Cols, heads, rng)
	var b backpropagation
	err := settings.Schedule.Minimize(ctx, n.Weights, targets, rng, func(dst []float32, batch []int) {
		b.gradient(dst, n, series, answers, batch)
	})
	return n, err
}

func newNetwork(shape Shape, inputs int, heads []int, rng *rand.Rand) *Network {
	n := &Network{Shape: shape, Inputs: inputs, Heads: heads}
	n.Weights = make([]float32, n.weightCount())
	bound := float32(1 / math.Sqrt(float64(shape.Cells)))
	for i := range n.Weights {
		n.Weights[i] = bound * (2*rng.Float32() - 1)
	}
	// A cell that starts out remembering lets gradients reach the early steps.
	for l := range shape.Layers {
		_, _, bias := n.gate(n.Weights, l, forgetGate)
		for i := range bias {
			bias[i]++
		}
	}
	return n
}

// backpropagation holds the gradient of the loss with respect to each thing
// that the forward pass, kept in Scratch, computed.
type backpropagation struct {
	Scratch
	dGates               [gateCount][]float32
	dHidden, dCell, dNew []float32
	transposed           [gateCount]matrix.Dense
}

// gradient adds the gradient of the batch's mean squared error to dst.
func (b *backpropagation) gradient(dst []float32, n *Network, series, answers matrix.Dense, batch []int) {
	cells, heads := n.Shape.Cells, len(n.Heads)
	dOutput := n.Predict(&b.Scratch, series, batch).Data
	scale := 2 / float32(len(dOutput))
	for i, target := range batch {
		predicted, actual := dOutput[i*heads:], answers.Row(target)
		for h, column := range n.Heads {
			if predicted[h] = scale * (predicted[h] - actual[column]); nan.Is(predicted[h]) {
				predicted[h] = 0
			}
		}
	}

	dWeights, dBias := n.head(dst)
	kernel.Dims{Rows: cells, Inner: b.batch, Cols: heads}.MulAddT(dWeights, n.last(&b.Scratch, b.below(n.Shape.Layers)), dOutput)
	kernel.AddRows(dBias, b.output)

	weights, _ := n.head(n.Weights)
	kernel.Resize(b.input.Rows*cells, &b.dHidden)
	clear(b.dHidden)
	kernel.Dims{Rows: b.batch, Inner: heads, Cols: cells}.MulAdd(n.last(&b.Scratch, b.dHidden), dOutput, b.transpose(0, weights, cells, heads))

	for l := n.Shape.Layers - 1; l >= 0; l-- {
		b.throughTime(n, l)
		b.intoWeights(dst, n, l)
		if l > 0 {
			b.intoLayerBelow(n, l)
		}
	}
}

// transpose returns the transpose of weights, which lasts until the next one
// for the same gate.
func (b *backpropagation) transpose(g int, weights []float32, rows, cols int) []float32 {
	kernel.Transpose(&b.transposed[g], matrix.Dense{Rows: rows, Cols: cols, Data: weights})
	return b.transposed[g].Data
}

// throughTime turns dHidden into dGates, from the last step to the first.
func (b *backpropagation) throughTime(n *Network, l int) {
	a, cells := &b.layers[l], n.Shape.Cells
	var backward [gateCount][]float32
	for g := range gateCount {
		_, recurrent, _ := n.gate(n.Weights, l, g)
		backward[g] = b.transpose(g, recurrent, cells, cells)
		kernel.Resize(len(b.dHidden), &b.dGates[g])
	}
	kernel.Resize(b.batch*cells, &b.dCell, &b.dNew)
	dCell, dNew := b.dCell, b.dNew
	clear(dCell)

	intoState, step := kernel.Dims{Rows: b.batch, Inner: cells, Cols: cells}, stepSize(b.batch*cells)
	for t := n.Shape.Steps - 1; t >= 0; t-- {
		var gates, dGates [gateCount][]float32
		for g := range gateCount {
			gates[g], dGates[g] = step.at(a.gates[g], t), step.at(b.dGates[g], t)
		}
		dHidden, squashed := step.at(b.dHidden, t), step.at(a.squashed, t)

		// The cell feeds this step's output as well as the next step's cell.
		kernel.Product(dNew, dHidden, gates[outputGate])
		kernel.TanhGradient(dNew, squashed)
		kernel.AddScaled(dCell, 1, dNew)

		kernel.Product(dGates[outputGate], dHidden, squashed)
		kernel.Product(dGates[inputGate], dCell, gates[candidate])
		kernel.Product(dGates[candidate], dCell, gates[inputGate])
		if t > 0 {
			kernel.Product(dGates[forgetGate], dCell, step.at(a.cell, t-1))
		} else {
			clear(dGates[forgetGate])
		}
		for g := range candidate {
			kernel.SigmoidGradient(dGates[g], gates[g])
		}
		kernel.TanhGradient(dGates[candidate], gates[candidate])

		if t > 0 {
			kernel.Product(dCell, dCell, gates[forgetGate])
			for g := range gateCount {
				intoState.MulAdd(step.at(b.dHidden, t-1), dGates[g], backward[g])
			}
		}
	}
}

// intoWeights turns dGates into the gradient of the layer's weights.
func (b *backpropagation) intoWeights(dst []float32, n *Network, l int) {
	rows, cells := b.input.Rows, n.Shape.Cells
	for g := range gateCount {
		dGate := b.dGates[g]
		dInput, dRecurrent, dBias := n.gate(dst, l, g)
		kernel.Dims{Rows: n.width(l), Inner: rows, Cols: cells}.MulAddT(dInput, b.below(l), dGate)
		// Each step's output meets the next step's gate.
		kernel.Dims{Rows: cells, Inner: rows - b.batch, Cols: cells}.MulAddT(dRecurrent, b.layers[l].hidden, dGate[b.batch*cells:])
		kernel.AddRows(dBias, matrix.Dense{Rows: rows, Cols: cells, Data: dGate})
	}
}

// intoLayerBelow turns dGates into the dHidden of layer l-1.
func (b *backpropagation) intoLayerBelow(n *Network, l int) {
	cells := n.Shape.Cells
	clear(b.dHidden)
	for g := range gateCount {
		input, _, _ := n.gate(n.Weights, l, g)
		kernel.Dims{Rows: b.input.Rows, Inner: cells, Cols: cells}.MulAdd(b.dHidden, b.dGates[g], b.transpose(g, input, cells, cells))
	}
}
