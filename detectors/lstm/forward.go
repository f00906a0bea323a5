package lstm

import (
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Scratch holds the buffers of a prediction. Its zero value is ready, and
// reusing it, with any network, avoids allocation.
type Scratch struct {
	batch         int
	input, output matrix.Dense
	layers        []activations
}

// activations is what one layer computed. Like the input, each holds the whole
// batch at the first step, then at the second, and so on.
type activations struct {
	gates                  [gateCount][]float32
	cell, squashed, hidden []float32 // squashed is tanh(cell)
}

// stepSize is how many numbers an activation has at each step.
type stepSize int

// at returns the part of x that belongs to step t.
func (size stepSize) at(x []float32, t int) []float32 { return x[t*int(size) : (t+1)*int(size)] }

// below returns the input of layer l, or of the heads above the last layer.
func (s *Scratch) below(l int) []float32 {
	if l == 0 {
		return s.input.Data
	}
	return s.layers[l-1].hidden
}

// Predict returns, for each of the target rows of series, what the Steps rows
// before it lead one to expect, a column per head. The result lives in s.
func (n *Network) Predict(s *Scratch, series matrix.Dense, targets []int) matrix.Dense {
	steps, width := n.Shape.Steps, n.Inputs
	s.batch = len(targets)
	s.input.Resize(steps*s.batch, width)
	for i, target := range targets {
		window := series.Data[(target-steps)*series.Cols:]
		for t := range steps {
			copy(s.input.Data[(t*s.batch+i)*width:][:width], window[t*series.Cols:])
		}
	}

	for l := range n.Shape.Layers {
		if l == len(s.layers) {
			s.layers = append(s.layers, activations{})
		}
		n.forward(s, l)
	}

	weights, bias := n.head(n.Weights)
	s.output.Resize(s.batch, len(n.Heads))
	kernel.Dims{Rows: s.batch, Inner: n.Shape.Cells, Cols: len(n.Heads)}.Affine(s.output.Data, n.last(s, s.below(n.Shape.Layers)), weights, bias)
	return s.output
}

// last returns the part of x that belongs to the last step.
func (n *Network) last(s *Scratch, x []float32) []float32 {
	return x[len(x)-s.batch*n.Shape.Cells:]
}

// forward runs layer l over all steps, from a state of zeros:
//
//	cell   = input gate · candidate + forget gate · previous cell
//	hidden = output gate · tanh(cell)
func (n *Network) forward(s *Scratch, l int) {
	a, rows, cells := &s.layers[l], s.input.Rows, n.Shape.Cells
	kernel.Resize(rows*cells, &a.cell, &a.squashed, &a.hidden)

	// The input's share does not depend on the state, so one product covers all steps.
	fromInput := kernel.Dims{Rows: rows, Inner: n.width(l), Cols: cells}
	var recurrent [gateCount][]float32
	for g := range gateCount {
		var input, bias []float32
		input, recurrent[g], bias = n.gate(n.Weights, l, g)
		kernel.Resize(rows*cells, &a.gates[g])
		fromInput.Affine(a.gates[g], s.below(l), input, bias)
	}

	fromState, step := kernel.Dims{Rows: s.batch, Inner: cells, Cols: cells}, stepSize(s.batch*cells)
	for t := range n.Shape.Steps {
		var gates [gateCount][]float32
		for g := range gateCount {
			gates[g] = step.at(a.gates[g], t)
			if t > 0 {
				fromState.MulAdd(gates[g], step.at(a.hidden, t-1), recurrent[g])
			}
		}
		for g := range candidate {
			kernel.Sigmoid(gates[g], gates[g])
		}
		kernel.Tanh(gates[candidate], gates[candidate])

		cell, squashed := step.at(a.cell, t), step.at(a.squashed, t)
		kernel.Product(cell, gates[inputGate], gates[candidate])
		if t > 0 {
			kernel.AddProduct(cell, gates[forgetGate], step.at(a.cell, t-1))
		}
		kernel.Tanh(squashed, cell)
		kernel.Product(step.at(a.hidden, t), gates[outputGate], squashed)
	}
}
