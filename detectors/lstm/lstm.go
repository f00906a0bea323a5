// Package lstm predicts the next row of a series from the rows before it, with
// stacked long short-term memory layers and one linear head per predicted
// column (Zhao, Hassan, Zou, Truong and Corbin, TOSEM).
package lstm

import (
	"errors"
	"fmt"
	"slices"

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
	Weights []float32 // each layer's gates, then the heads
}

// The gates of a cell. The three that pass through a sigmoid come first.
const (
	inputGate = iota
	forgetGate
	outputGate
	candidate
	gateCount
)

// width is the number of inputs of layer l.
func (n *Network) width(l int) int {
	if l == 0 {
		return n.Inputs
	}
	return n.Shape.Cells
}

// gateSize is the number of weights in each gate of layer l.
func (n *Network) gateSize(l int) int { return (n.width(l) + n.Shape.Cells + 1) * n.Shape.Cells }

// start is the number of weights in the layers below l.
func (n *Network) start(l int) int {
	if l == 0 {
		return 0
	}
	return gateCount * (n.gateSize(0) + (l-1)*n.gateSize(1))
}

func (n *Network) weightCount() int { return n.start(n.Shape.Layers) + (n.Shape.Cells+1)*len(n.Heads) }

// gate finds gate g of layer l among the weights, or their gradients. It computes
// x·input + h·recurrent + bias from the layer's input x and its previous output h.
func (n *Network) gate(flat []float32, l, g int) (input, recurrent, bias []float32) {
	cells, size := n.Shape.Cells, n.gateSize(l)
	flat = flat[n.start(l)+g*size:][:size]
	split := n.width(l) * cells
	return flat[:split], flat[split : size-cells], flat[size-cells:]
}

// head finds the heads among the weights, or their gradients.
func (n *Network) head(flat []float32) (weights, bias []float32) {
	split := len(flat) - len(n.Heads)
	return flat[n.start(n.Shape.Layers):split], flat[split:]
}

// Validate reports whether a network from outside is safe to run.
func (n *Network) Validate() error {
	const largest = 1 << 12 // keeps weightCount from overflowing
	for _, size := range []int{n.Shape.Steps, n.Shape.Layers, n.Shape.Cells, n.Inputs, len(n.Heads)} {
		if size < 1 || size > largest {
			return fmt.Errorf("a dimension of %d is outside 1 to %d", size, largest)
		}
	}
	if slices.Min(n.Heads) < 0 {
		return errors.New("a head predicts no column")
	}
	if want := n.weightCount(); len(n.Weights) != want {
		return fmt.Errorf("%d weights where its shape needs %d", len(n.Weights), want)
	}
	if !kernel.Finite(n.Weights) {
		return errors.New("a weight is not finite")
	}
	return nil
}
