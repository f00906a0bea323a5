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
	"github.com/foreshock/foreshock/internal/nan"
)

// reconstructed is what a Gaussian machine gives back for unit j, in double precision.
func reconstructed(m *Machine, v []float32, j int) float64 {
	w, a, b := m.split(m.Weights)
	mean := float64(a[j])
	for h := range m.Hidden {
		drive := float64(b[h])
		for i, x := range v {
			drive += float64(x) * float64(w[i*m.Hidden+h])
		}
		mean += float64(w[j*m.Hidden+h]) / (1 + math.Exp(-drive))
	}
	return mean
}

func TestInferReconstructsEachUnitWithoutItsOwnValue(t *testing.T) {
	m, v := randomMachine(true)
	units := []int{4, 1, 2}
	inferred := m.Infer(new(Scratch), v, units)
	for i := range v.Rows {
		for u, j := range units {
			others := slices.Clone(v.Row(i))
			others[j] = 0
			assert.InDelta(t, reconstructed(m, others, j), inferred.Row(i)[u], 1e-3)
		}
	}
}

func TestTheGradientOfInferenceMatchesFiniteDifferences(t *testing.T) {
	m, v := randomMachine(true)
	v.Row(0)[3], v.Row(2)[0] = nan.Value(), nan.Value()
	var batch inference
	batch.hide(v, []int{0, 1, 2, 3, 4, 5}, []int{1, 2, 3}, []int{3}, rand.New(rand.NewPCG(1, 2)))
	gradient := make([]float32, len(m.Weights))
	batch.addGradient(gradient, m)

	loss := func() (sum float64) {
		for at, wanted := range batch.hiddenValues.Data {
			if !nan.Is(wanted) {
				miss := reconstructed(m, batch.shown.Row(at/v.Cols), at%v.Cols) - float64(wanted)
				sum += miss * miss / 2
			}
		}
		return sum / float64(v.Rows)
	}
	require.Positive(t, loss())
	const step = 1e-2
	for i, weight := range m.Weights {
		m.Weights[i] = weight + step
		above := loss()
		m.Weights[i] = weight - step
		below := loss()
		m.Weights[i] = weight
		assert.InDelta(t, (above-below)/(2*step), gradient[i], 2e-3, "weight %d", i)
	}
}

func TestTrainingLearnsToInferFromWhatIsShown(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	data := matrix.New(1000, 3)
	for i := range data.Rows {
		cause, shared := 4*rng.Float32()-2, 4*rng.Float32()-2
		copy(data.Row(i), []float32{cause, cause + shared, cause + shared})
		if i%10 == 0 {
			data.Row(i)[1] = nan.Value()
		}
	}
	units := []int{1, 2}
	settings := Settings{Hidden: 16, Schedule: descent.Schedule{Epochs: 50, Batch: 32, Rate: 0.02, Anneal: true}}
	infer := func(row ...float32) float32 {
		m, err := TrainToInfer(t.Context(), data, units, settings, rng)
		require.NoError(t, err)
		return m.Infer(new(Scratch), matrix.Dense{Rows: 1, Cols: 3, Data: row}, units).Data[0]
	}
	assert.InDelta(t, 2.5, infer(1, -3, 2.5), 0.4, "from its twin")
	settings.Unseen = units
	assert.InDelta(t, 1, infer(1, 0, 0), 0.2, "from the cause alone")
}
