package lstm

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Settings says what to train and how.
type Settings struct {
	Shape    Shape
	Schedule descent.Schedule
}

// Train fits a network that predicts the columns named by heads, with the
// least mean squared error over the target rows of series. The Steps rows
// before each target must lead up to it.
func Train(ctx context.Context, series kernel.Matrix, targets, heads []int, settings Settings, rng *rand.Rand) (*Network, error) {
	n := newNetwork(settings.Shape, series.Cols, heads, rng)
	var b backpropagation
	err := settings.Schedule.Minimize(ctx, n.Weights, targets, rng, func(dst []float32, batch []int) {
		b.gradient(dst, n, series, batch)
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
	var p parameters
	p.carve(n, n.Weights)
	for _, layer := range p.layers {
		for i := range layer[forgetGate].bias.Data {
			layer[forgetGate].bias.Data[i]++
		}
	}
	return n
}

// backpropagation holds the gradient of the loss with respect to each thing
// that the forward pass, kept in Scratch, computed.
type backpropagation struct {
	Scratch
	dWeights             parameters
	dGates               [gateCount]kernel.Matrix
	dHidden, dCell, dNew kernel.Matrix
	transposed           [gateCount]kernel.Matrix
}

// gradient adds the gradient of the batch's mean squared error to dst.
func (b *backpropagation) gradient(dst []float32, n *Network, series kernel.Matrix, batch []int) {
	dOutput := n.Predict(&b.Scratch, series, batch)
	scale := 2 / float32(len(dOutput.Data))
	for i, target := range batch {
		predicted, actual := dOutput.Row(i), series.Row(target)
		for h, column := range n.Heads {
			predicted[h] = scale * (predicted[h] - actual[column])
		}
	}

	b.dWeights.carve(n, dst)
	top, last := n.Shape.Layers-1, n.Shape.Steps-1
	kernel.MulAddT(b.dWeights.head, b.at(b.layers[top].hidden, last), dOutput)
	kernel.AddRows(b.dWeights.headBias.Data, dOutput)
	b.dHidden.Resize(b.input.Rows, n.Shape.Cells)
	clear(b.dHidden.Data)
	b.transposed[0].Transpose(b.weights.head)
	kernel.MulAdd(b.at(b.dHidden, last), dOutput, b.transposed[0])

	for l := top; l >= 0; l-- {
		b.throughTime(l, n.Shape)
		b.intoWeights(l)
		if l > 0 {
			b.intoLayerBelow(l)
		}
	}
}

// throughTime turns dHidden into dGates, from the last step to the first.
func (b *backpropagation) throughTime(l int, shape Shape) {
	a := &b.layers[l]
	for g := range gateCount {
		b.dGates[g].Resize(b.input.Rows, shape.Cells)
		b.transposed[g].Transpose(b.weights.layers[l][g].recurrent)
	}
	b.dCell.Resize(b.batch, shape.Cells)
	b.dNew.Resize(b.batch, shape.Cells)
	dCell, dNew := b.dCell.Data, b.dNew.Data
	clear(dCell)

	for t := shape.Steps - 1; t >= 0; t-- {
		var gates, dGates [gateCount][]float32
		for g := range gateCount {
			gates[g], dGates[g] = b.at(a.gates[g], t).Data, b.at(b.dGates[g], t).Data
		}
		dHidden, squashed := b.at(b.dHidden, t).Data, b.at(a.squashed, t).Data

		// The cell feeds this step's output as well as the next step's cell.
		kernel.Product(dNew, dHidden, gates[outputGate])
		kernel.TanhGradient(dNew, squashed)
		kernel.AddScaled(dCell, 1, dNew)

		kernel.Product(dGates[outputGate], dHidden, squashed)
		kernel.Product(dGates[inputGate], dCell, gates[candidate])
		kernel.Product(dGates[candidate], dCell, gates[inputGate])
		if t > 0 {
			kernel.Product(dGates[forgetGate], dCell, b.at(a.cell, t-1).Data)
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
				kernel.MulAdd(b.at(b.dHidden, t-1), b.at(b.dGates[g], t), b.transposed[g])
			}
		}
	}
}

// intoWeights turns dGates into the gradient of the layer's weights.
func (b *backpropagation) intoWeights(l int) {
	x, rows := b.input, b.input.Rows
	if l > 0 {
		x = b.layers[l-1].hidden
	}
	previous := b.layers[l].hidden.Slice(0, rows-b.batch)
	for g, dGate := range b.dGates {
		d := &b.dWeights.layers[l][g]
		kernel.MulAddT(d.input, x, dGate)
		kernel.MulAddT(d.recurrent, previous, dGate.Slice(b.batch, rows))
		kernel.AddRows(d.bias.Data, dGate)
	}
}

// intoLayerBelow turns dGates into the dHidden of layer l-1.
func (b *backpropagation) intoLayerBelow(l int) {
	clear(b.dHidden.Data)
	for g, dGate := range b.dGates {
		b.transposed[g].Transpose(b.weights.layers[l][g].input)
		kernel.MulAdd(b.dHidden, dGate, b.transposed[g])
	}
}
