package rbm

import (
	"context"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/nan"
)

// Infer returns what a Gaussian machine expects of each of the chosen units,
// given only the others. The result has a row for each of v, and lives in s.
func (m *Machine) Infer(s *Scratch, v matrix.Dense, units []int) matrix.Dense {
	w, a, _ := m.split(m.Weights)
	m.drive(&s.driven, &v)
	s.hidden.Resize(len(units), m.Hidden)
	s.visible.Resize(v.Rows, len(units))
	for i := range v.Rows {
		s.hidden.Fill(s.driven.Row(i))
		for u, j := range units {
			kernel.AddScaled(s.hidden.Row(u), -v.Data[i*v.Cols+j], w[j*m.Hidden:])
		}
		kernel.Sigmoid(s.hidden.Data, s.hidden.Data)
		for u, j := range units {
			s.visible.Data[i*len(units)+u] = a[j] + dot(s.hidden.Row(u), w[j*m.Hidden:])
		}
	}
	return s.visible
}

func dot(a, b []float32) float32 {
	var even, odd float32 // two sums, so that each need not wait for the other
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even, odd = even+a[i-1]*b[i-1], odd+a[i]*b[i]
	}
	if len(a)%2 == 1 {
		even += a[len(a)-1] * b[len(a)-1]
	}
	return even + odd
}

// TrainToInfer fits a Gaussian machine for Infer, by mean-field pseudo-likelihood:
// it hides some of the chosen units at random, and learns to give them back.
// In data, NaN stands for an absent value, which Infer is to be shown as zero.
func TrainToInfer(ctx context.Context, data matrix.Dense, units []int, settings Settings, rng *rand.Rand) (*Machine, error) {
	settings.Gaussian = true
	m := newMachine(data.Cols, settings, 0.2, rng)
	rows := make([]int, data.Rows)
	for i := range rows {
		rows[i] = i
	}
	var t inference
	err := settings.Schedule.Minimize(ctx, m.Weights, rows, rng, func(dst []float32, batch []int) {
		t.hide(data, batch, units, settings.Unseen, rng)
		t.addGradient(dst, m)
	})
	return m, err
}

// inference is one batch of that training.
type inference struct {
	Scratch
	shown, hiddenValues matrix.Dense // the latter is NaN where a unit is not to be inferred
	dDrive              matrix.Dense
}

func (t *inference) hide(data matrix.Dense, batch, units, unseen []int, rng *rand.Rand) {
	const oneIn = 4
	t.shown.Gather(data, batch)
	t.hiddenValues.Resize(len(batch), data.Cols)
	for i := range batch {
		shown, hidden := t.shown.Row(i), t.hiddenValues.Row(i)
		for j := range hidden {
			hidden[j] = nan.Value()
		}
		for _, j := range units {
			if len(units) < oneIn && rng.IntN(len(units)) == 0 || rng.IntN(oneIn) == 0 {
				hidden[j], shown[j] = shown[j], 0
			}
		}
		for _, j := range unseen {
			hidden[j], shown[j] = data.Row(batch[i])[j], 0
		}
		for j, x := range shown {
			if nan.Is(x) {
				shown[j] = 0
			}
		}
	}
}

// addGradient adds that of the mean squared error of the hidden values to dst.
func (t *inference) addGradient(dst []float32, m *Machine) {
	m.meanHidden(&t.hidden, &t.shown)
	m.meanVisible(&t.Scratch, &t.hidden)
	dVisible := t.visible
	for i, wanted := range t.hiddenValues.Data {
		if dVisible.Data[i] = (dVisible.Data[i] - wanted) / float32(dVisible.Rows); nan.Is(wanted) {
			dVisible.Data[i] = 0
		}
	}
	w, _, _ := m.split(m.Weights)
	t.dDrive.Resize(dVisible.Rows, m.Hidden)
	clear(t.dDrive.Data)
	kernel.Dims{Rows: dVisible.Rows, Inner: m.Visible, Cols: m.Hidden}.MulAdd(t.dDrive.Data, dVisible.Data, w)
	kernel.SigmoidGradient(t.dDrive.Data, t.hidden.Data)

	// The same weights lead up to the hidden units and back down.
	dw, da, db := m.split(dst)
	outer := kernel.Dims{Rows: m.Visible, Inner: dVisible.Rows, Cols: m.Hidden}
	outer.MulAddT(dw, dVisible.Data, t.hidden.Data)
	outer.MulAddT(dw, t.shown.Data, t.dDrive.Data)
	kernel.AddRows(da, dVisible)
	kernel.AddRows(db, t.dDrive)
}
