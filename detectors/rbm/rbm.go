// Package rbm is a restricted Boltzmann machine, which gives the states that
// it was trained on a low free energy (Monni and Pezzè).
//
// The hidden units h are binary. With visible units v the energy is
//
//	binary:   E = -a·v        - b·h - v·W·h
//	Gaussian: E = ½ |v - a|²  - b·h - v·W·h
//
// The paper's units are binary, which leaves the free energy nearly linear in
// v, so that deviations cancel. Gaussian units add the missing quadratic term.
package rbm

import (
	"errors"
	"fmt"
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Machine is a trained RBM. It is never changed, so it can be shared.
type Machine struct {
	Visible, Hidden int
	Gaussian        bool      // the kind of visible unit
	Weights         []float32 // W row by row, then a, then b
}

// split finds W, a and b among the weights, or their gradients.
func (m *Machine) split(flat []float32) (w, a, b []float32) {
	size := m.Visible * m.Hidden
	return flat[:size], flat[size : size+m.Visible], flat[size+m.Visible:]
}

func (m *Machine) weightCount() int { return m.Visible*m.Hidden + m.Visible + m.Hidden }

// Scratch holds the buffers of a machine. Its zero value is ready, and
// reusing it, with any machine, avoids allocation.
type Scratch struct {
	driven, hidden, visible, transposed matrix.Dense
	totals                              []float32 // of a gradient, over a batch
}

// FreeEnergy sets dst[i] to G(v) = -log Σₕ exp(-E(v, h)) for row i of v.
func (m *Machine) FreeEnergy(s *Scratch, dst []float32, v matrix.Dense) {
	_, a, _ := m.split(m.Weights)
	m.drive(&s.hidden, &v)
	for i := range dst {
		var g float64
		for j, x := range v.Row(i) {
			if m.Gaussian {
				g += float64((x - a[j]) * (x - a[j]) / 2)
			} else {
				g -= float64(a[j] * x)
			}
		}
		for _, x := range s.hidden.Row(i) {
			g -= softplus(float64(x))
		}
		dst[i] = float32(g)
	}
}

// Reconstruct returns the mean visible state given the mean hidden state that
// each row of v brings about. With Gaussian units, v minus its reconstruction
// is the gradient of the free energy, so it says which units hold G up. The
// result lives in s.
func (m *Machine) Reconstruct(s *Scratch, v matrix.Dense) matrix.Dense {
	m.meanHidden(&s.hidden, &v)
	m.meanVisible(s, &s.hidden)
	return s.visible
}

// drive sets h to b + v·W, the input of the hidden units.
func (m *Machine) drive(h, v *matrix.Dense) {
	w, _, b := m.split(m.Weights)
	h.Resize(v.Rows, m.Hidden)
	kernel.Dims{Rows: v.Rows, Inner: m.Visible, Cols: m.Hidden}.Affine(h.Data, v.Data, w, b)
}

func (m *Machine) meanHidden(h, v *matrix.Dense) {
	m.drive(h, v)
	kernel.Sigmoid(h.Data, h.Data)
}

// meanVisible sets s.visible to the mean visible state given h.
func (m *Machine) meanVisible(s *Scratch, h *matrix.Dense) {
	w, a, _ := m.split(m.Weights)
	kernel.Transpose(&s.transposed, matrix.Dense{Rows: m.Visible, Cols: m.Hidden, Data: w})
	s.visible.Resize(h.Rows, m.Visible)
	kernel.Dims{Rows: h.Rows, Inner: m.Hidden, Cols: m.Visible}.Affine(s.visible.Data, h.Data, s.transposed.Data, a)
	if !m.Gaussian {
		kernel.Sigmoid(s.visible.Data, s.visible.Data)
	}
}

// softplus is log(1 + exp(x)) in a form that cannot overflow.
func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// Validate reports whether a machine from outside is safe to run.
func (m *Machine) Validate() error {
	const largest = 1 << 12 // keeps weightCount from overflowing
	if min(m.Visible, m.Hidden) < 1 || max(m.Visible, m.Hidden) > largest {
		return fmt.Errorf("%d visible and %d hidden units, outside 1 to %d", m.Visible, m.Hidden, largest)
	}
	if want := m.weightCount(); len(m.Weights) != want {
		return fmt.Errorf("%d weights where its shape needs %d", len(m.Weights), want)
	}
	if !kernel.Finite(m.Weights) {
		return errors.New("a weight is not finite")
	}
	return nil
}
