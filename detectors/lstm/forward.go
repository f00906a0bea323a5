package lstm

import "github.com/foreshock/foreshock/internal/kernel"

// Scratch is the working memory of a prediction. Its zero value is ready, and
// reusing it, with any network, avoids allocation.
type Scratch struct {
	weights parameters
	batch   int
	input   kernel.Matrix
	layers  []activations
	output  kernel.Matrix
}

// activations is what one layer computed. Each matrix holds the whole batch
// at the first step, then at the second, and so on.
type activations struct {
	gates                  [gateCount]kernel.Matrix
	cell, squashed, hidden kernel.Matrix // squashed is tanh(cell)
}

// at returns the part of m that belongs to step t.
func (s *Scratch) at(m kernel.Matrix, t int) kernel.Matrix {
	return m.Slice(t*s.batch, (t+1)*s.batch)
}

// Predict returns, for each of the target rows of series, what the Steps rows
// before it lead one to expect, a column per head. The result lives in s.
func (n *Network) Predict(s *Scratch, series kernel.Matrix, targets []int) kernel.Matrix {
	steps := n.Shape.Steps
	s.weights.carve(n, n.Weights)
	s.batch = len(targets)
	for len(s.layers) < n.Shape.Layers {
		s.layers = append(s.layers, activations{})
	}

	s.input.Resize(steps*s.batch, n.Inputs)
	for t := range steps {
		for i, target := range targets {
			copy(s.input.Row(t*s.batch+i), series.Row(target-steps+t))
		}
	}
	below := s.input
	for l := range s.weights.layers {
		s.forward(&s.layers[l], &s.weights.layers[l], below, n.Shape)
		below = s.layers[l].hidden
	}

	s.output.Resize(s.batch, len(n.Heads))
	kernel.Affine(s.output, s.at(below, steps-1), s.weights.head, s.weights.headBias.Data)
	return s.output
}

// forward runs one layer over all steps, from a state of zeros:
//
//	cell   = input gate · candidate + forget gate · previous cell
//	hidden = output gate · tanh(cell)
func (s *Scratch) forward(a *activations, layer *[gateCount]gate, x kernel.Matrix, shape Shape) {
	a.cell.Resize(x.Rows, shape.Cells)
	a.squashed.Resize(x.Rows, shape.Cells)
	a.hidden.Resize(x.Rows, shape.Cells)
	// The input's share does not depend on the state, so one product covers all steps.
	for g := range layer {
		a.gates[g].Resize(x.Rows, shape.Cells)
		kernel.Affine(a.gates[g], x, layer[g].input, layer[g].bias.Data)
	}

	for t := range shape.Steps {
		var gates [gateCount][]float32
		for g := range layer {
			z := s.at(a.gates[g], t)
			if t > 0 {
				kernel.MulAdd(z, s.at(a.hidden, t-1), layer[g].recurrent)
			}
			if g == candidate {
				kernel.Tanh(z.Data, z.Data)
			} else {
				kernel.Sigmoid(z.Data, z.Data)
			}
			gates[g] = z.Data
		}
		cell, squashed := s.at(a.cell, t).Data, s.at(a.squashed, t).Data
		kernel.Product(cell, gates[inputGate], gates[candidate])
		if t > 0 {
			kernel.AddProduct(cell, gates[forgetGate], s.at(a.cell, t-1).Data)
		}
		kernel.Tanh(squashed, cell)
		kernel.Product(s.at(a.hidden, t).Data, gates[outputGate], squashed)
	}
}
