package rbm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// enumeratedFreeEnergy is -log Σₕ exp(-E(v, h)) over every hidden state.
func enumeratedFreeEnergy(m *Machine, v []float32) float64 {
	flat := kernel.Carver(m.Weights) // in the order of docs/model-format.md
	w, a, b := flat.Next(m.Visible, m.Hidden), flat.Next(1, m.Visible).Data, flat.Next(1, m.Hidden).Data
	var partition float64
	for state := range 1 << m.Hidden {
		var energy float64
		for i, x := range v {
			if m.Gaussian {
				energy += math.Pow(float64(x)-float64(a[i]), 2) / 2
			} else {
				energy -= float64(a[i]) * float64(x)
			}
		}
		for j := range m.Hidden {
			if state>>j&1 == 0 {
				continue
			}
			energy -= float64(b[j])
			for i, x := range v {
				energy -= float64(x) * float64(w.Row(i)[j])
			}
		}
		partition += math.Exp(-energy)
	}
	return -math.Log(partition)
}

func randomMachine(gaussian bool) (*Machine, matrix.Dense) {
	rng := rand.New(rand.NewPCG(3, 4))
	m, v := &Machine{Visible: 5, Hidden: 7, Gaussian: gaussian}, matrix.New(6, 5)
	for range m.weightCount() {
		m.Weights = append(m.Weights, float32(rng.NormFloat64()))
	}
	for i := range v.Data {
		v.Data[i] = rng.Float32()
	}
	return m, v
}

// slope is the derivative of f with respect to *x, by central differences.
func slope(x *float32, f func() float64) float64 {
	at := *x
	defer func() { *x = at }()
	above, below := at+1e-3, at-1e-3
	*x = above
	rise := f()
	*x = below
	return (rise - f()) / float64(above-below)
}

func TestFreeEnergyMatchesEnumeration(t *testing.T) {
	for _, gaussian := range []bool{false, true} {
		m, v := randomMachine(gaussian)
		energies := make([]float32, v.Rows)
		m.FreeEnergy(new(Scratch), energies, v)
		for i, got := range energies {
			assert.InDelta(t, enumeratedFreeEnergy(m, v.Row(i)), got, 1e-5)
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for _, gaussian := range []bool{false, true} {
		m, v := randomMachine(gaussian)
		var hidden matrix.Dense
		m.meanHidden(&hidden, &v)
		gradient := make([]float32, len(m.Weights))
		m.addEnergyGradient(gradient, new(Scratch), 1, &v, &hidden)

		for i := range m.Weights {
			want := slope(&m.Weights[i], func() (mean float64) {
				for row := range v.Rows {
					mean += enumeratedFreeEnergy(m, v.Row(row)) / float64(v.Rows)
				}
				return mean
			})
			require.InDelta(t, want, gradient[i], 1e-5, "gaussian %v, weight %d", gaussian, i)
		}
	}
}

func TestReconstructionErrorIsTheSlopeOfTheFreeEnergy(t *testing.T) {
	m, v := randomMachine(true)
	reconstructed := m.Reconstruct(new(Scratch), v)
	for i := range v.Data {
		want := slope(&v.Data[i], func() float64 { return enumeratedFreeEnergy(m, v.Row(i/v.Cols)) })
		assert.InDelta(t, want, v.Data[i]-reconstructed.Data[i], 1e-4)
	}
}

// The unseen patterns use only values that training saw, so nothing but the
// learned dependence between units can tell them apart.
func TestTrainedPatternsHaveTheLowestFreeEnergy(t *testing.T) {
	for _, gaussian := range []bool{false, true} {
		patterns := matrix.Dense{Rows: 4, Cols: 4, Data: []float32{
			1, 1, 0, 0, 0, 0, 1, 1, // seen
			1, 0, 1, 0, 0, 1, 1, 0, // unseen
		}}
		if gaussian {
			for i, x := range patterns.Data {
				patterns.Data[i] = 4*x - 2
			}
		}
		settings := Settings{Gaussian: gaussian, Schedule: descent.Schedule{Epochs: 100, Batch: 10, Rate: 0.02}}
		m, err := Train(t.Context(), patterns, slices.Repeat([]int{0, 1}, 50), settings, rand.New(rand.NewPCG(1, 2)))
		require.NoError(t, err)
		require.NoError(t, m.Validate())

		g := make([]float32, patterns.Rows)
		m.FreeEnergy(new(Scratch), g, patterns)
		assert.Less(t, max(g[0], g[1])+1, min(g[2], g[3]), "gaussian %v", gaussian)
	}
}
