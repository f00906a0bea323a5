package rbm

import (
	"context"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Settings says what to train and how.
type Settings struct {
	Hidden   int // zero means as many as there are visible units
	Gaussian bool
	Schedule descent.Schedule
}

// Train fits a machine to the chosen rows of data by contrastive divergence
// with one Gibbs step. Binary units take values from 0 to 1; Gaussian units
// assume noise of variance 1.
func Train(ctx context.Context, data kernel.Matrix, rows []int, settings Settings, rng *rand.Rand) (*Machine, error) {
	m := &Machine{Visible: data.Cols, Hidden: settings.Hidden, Gaussian: settings.Gaussian}
	if m.Hidden == 0 {
		m.Hidden = m.Visible
	}
	m.Weights = make([]float32, m.weightCount())
	w, _, _ := m.carve(m.Weights)
	for i := range w.Data {
		w.Data[i] = 0.01 * float32(rng.NormFloat64())
	}

	var s Scratch
	var seen, hidden kernel.Matrix
	err := settings.Schedule.Minimize(ctx, m.Weights, rows, rng, func(dst []float32, batch []int) {
		// Lower the free energy of the data, and raise that of what the
		// machine dreams up from it.
		seen.Gather(data, batch)
		m.meanHidden(&hidden, seen)
		m.addEnergyGradient(dst, &s, 1, seen, hidden)

		for i, p := range hidden.Data {
			hidden.Data[i] = 0
			if rng.Float32() < p {
				hidden.Data[i] = 1
			}
		}
		dreamt := m.meanVisible(&s, hidden)
		m.meanHidden(&hidden, dreamt)
		m.addEnergyGradient(dst, &s, -1, dreamt, hidden)
	})
	return m, err
}

// addEnergyGradient adds sign times the gradient of the mean free energy of v
// to dst, given v's mean hidden state h.
func (m *Machine) addEnergyGradient(dst []float32, s *Scratch, sign float32, v, h kernel.Matrix) {
	dw, da, db := m.carve(dst)
	weight := -sign / float32(v.Rows)

	weighted := &s.hidden
	weighted.Resize(h.Rows, h.Cols)
	clear(weighted.Data)
	kernel.AddScaled(weighted.Data, weight, h.Data)
	kernel.MulAddT(dw, v, *weighted)
	kernel.AddRows(db, *weighted)

	for i := range v.Rows {
		kernel.AddScaled(da, weight, v.Row(i))
	}
	if m.Gaussian {
		_, a, _ := m.carve(m.Weights)
		kernel.AddScaled(da, sign, a)
	}
}
