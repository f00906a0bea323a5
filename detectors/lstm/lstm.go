// Package lstm predicts the next row of a series from the rows before it, with
// stacked long short-term memory layers and one linear head per predicted
// column (Zhao, Hassan, Zou, Truong and Corbin, TOSEM).
package lstm

import (
	"errors"
	"fmt"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Shape is the size of a network.
type Shape struct {
	Steps  int // rows read for one prediction
	Layers int
	Cells  int // per layer
}

// Network is a trained predictor. It is never changed, so it can be shared.
type Network struct {
	Shape   Shape
	Inputs  int
	Heads   []int     // the columns that it predicts
	Weights []float32 // in the order of carve
}

// The gates of a cell. The three that pass through a sigmoid come first.
const (
	inputGate = iota
	forgetGate
	outputGate
	candidate
	gateCount
)

// gate computes x·input + h·recurrent + bias from a layer's input x and its
// previous output h.
type gate struct{ input, recurrent, bias kernel.Matrix }

// parameters gives names to the parts of a flat vector of weights, or of
// their gradients.
type parameters struct {
	layers         [][gateCount]gate
	head, headBias kernel.Matrix
}

func (p *parameters) carve(n *Network, flat kernel.Carver) {
	cells, width := n.Shape.Cells, n.Inputs
	p.layers = p.layers[:0]
	for range n.Shape.Layers {
		var layer [gateCount]gate
		for g := range layer {
			layer[g] = gate{flat.Next(width, cells), flat.Next(cells, cells), flat.Next(1, cells)}
		}
		p.layers, width = append(p.layers, layer), cells
	}
	p.head, p.headBias = flat.Next(cells, len(n.Heads)), flat.Next(1, len(n.Heads))
}

func (n *Network) weightCount() int {
	cells := n.Shape.Cells
	layerInputs := n.Inputs + (n.Shape.Layers-1)*cells
	return gateCount*cells*(layerInputs+n.Shape.Layers*(cells+1)) + (cells+1)*len(n.Heads)
}

// Validate reports whether a network from outside is safe to run.
func (n *Network) Validate() error {
	const largest = 1 << 12 // keeps weightCount from overflowing
	for _, size := range []int{n.Shape.Steps, n.Shape.Layers, n.Shape.Cells, n.Inputs, len(n.Heads)} {
		if size < 1 || size > largest {
			return fmt.Errorf("a dimension of %d is outside 1 to %d", size, largest)
		}
	}
	for _, column := range n.Heads {
		if column < 0 || column >= n.Inputs {
			return fmt.Errorf("a head predicts column %d of %d", column, n.Inputs)
		}
	}
	if want := n.weightCount(); len(n.Weights) != want {
		return fmt.Errorf("%d weights where its shape needs %d", len(n.Weights), want)
	}
	if !kernel.Finite(n.Weights) {
		return errors.New("a weight is not finite")
	}
	return nil
}
