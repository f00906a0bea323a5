package rbm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Settings says what to train and how.
type Settings struct {
	Hidden   int // zero means as many as there are visible units
	Gaussian bool
	Schedule descent.Schedule
	// Unseen lists units that TrainToInfer always hides. Infer is to be shown them as zero.
	Unseen []int
}

// Train fits a machine to the chosen rows of data by contrastive divergence
// with one Gibbs step. Binary units take values from 0 to 1; Gaussian units
// assume noise of variance 1.
func Train(ctx context.Context, data matrix.Dense, rows []int, settings Settings, rng *rand.Rand) (*Machine, error) {
	m := newMachine(data.Cols, settings, 0.01, rng)
	var s Scratch
	var seen, hidden matrix.Dense
	err := settings.Schedule.Minimize(ctx, m.Weights, rows, rng, func(dst []float32, batch []int) {
		// Lower the free energy of the data, and raise that of what the
		// machine dreams up from it.
		seen.Gather(data, batch)
		m.meanHidden(&hidden, &seen)
		m.addEnergyGradient(dst, &s, 1, &seen, &hidden)

		sample(hidden.Data, rng)
		m.meanVisible(&s, &hidden)
		m.meanHidden(&hidden, &s.visible)
		m.addEnergyGradient(dst, &s, -1, &s.visible, &hidden)
	})
	return m, err
}

// newMachine starts from random weights of the given size.
func newMachine(visible int, settings Settings, size float32, rng *rand.Rand) *Machine {
	m := &Machine{Visible: visible, Hidden: cmp.Or(settings.Hidden, visible), Gaussian: settings.Gaussian}
	m.Weights = make([]float32, m.weightCount())
	w, _, _ := m.split(m.Weights)
	for i := range w {
		w[i] = size * float32(rng.NormFloat64())
	}
	return m
}

// sample turns each chance into 1 or 0. It reads the outcome off a sign bit,
// because no processor could predict the branch.
func sample(chances []float32, rng *rand.Rand) {
	for i, p := range chances {
		chances[i] = float32(math.Float32bits(rng.Float32()-p) >> 31)
	}
}

// addEnergyGradient adds sign times the gradient of the mean free energy of v
// to dst, given v's mean hidden state h.
func (m *Machine) addEnergyGradient(dst []float32, s *Scratch, sign float32, v, h *matrix.Dense) {
	kernel.Resize(len(dst), &s.totals)
	clear(s.totals)
	dw, da, db := m.split(s.totals)
	kernel.Dims{Rows: m.Visible, Inner: v.Rows, Cols: m.Hidden}.MulAddT(dw, v.Data, h.Data)
	kernel.AddRows(da, *v)
	kernel.AddRows(db, *h)
	if m.Gaussian {
		_, a, _ := m.split(m.Weights)
		kernel.AddScaled(da, -float32(v.Rows), a)
	}
	kernel.AddScaled(dst, -sign/float32(v.Rows), s.totals)
}
