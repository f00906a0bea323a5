package detectors_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
)

// loadAndCPU returns rows in which CPU goes from 0.5 to 2.5 with the load.
func loadAndCPU(seed uint64, rows int) *detectors.Data {
	all := healthy(seed, rows)
	data := &detectors.Data{Inputs: all.Inputs[:cpu+1], Load: all.Load, Times: all.Times, Rows: matrix.New(rows, 2)}
	for i := range rows {
		row := all.Rows.Row(i)
		copy(data.Rows.Row(i), []float32{row[load], 5*row[cpu] - 1})
	}
	return data
}

func TestAValueInItsRangeButWrongForItsLoadTakesAModelToFind(t *testing.T) {
	data := loadAndCPU(1, 1000)
	ensemble, err := detectors.TrainEnsemble(t.Context(), data, detectors.EnsembleSettings(), 1)
	require.NoError(t, err)
	linear, err := detectors.TrainLinear(data)
	require.NoError(t, err)
	plain, err := detectors.TrainRange(data)
	require.NoError(t, err)

	const trough = 220 // where the load is lowest
	faulty := loadAndCPU(2, trough+1)
	faulty.Rows.Row(trough)[cpu] = 2
	require.Less(t, faulty.Rows.Row(trough)[cpu], ensemble.Scales[cpu].High)
	score := func(m detectors.Detector) detectors.Score {
		scores := replay(m, faulty)
		assert.Less(t, highest(scores[:len(scores)-1]), float32(1))
		return scores[len(scores)-1]
	}
	found := score(ensemble)
	assert.Greater(t, slices.Min(found.ByAlgorithm[:]), float32(1))
	assert.Greater(t, found.Inputs[cpu], float32(1))
	assert.Greater(t, score(linear).Combined, float32(1))
	assert.Less(t, score(plain).Combined, float32(1))
}

func TestTheRangeBaselineExpectsTheMeanAndFindsWhatIsFarOutside(t *testing.T) {
	m, err := detectors.TrainRange(healthy(1, 1000))
	require.NoError(t, err)
	for _, s := range replay(m, healthy(2, 300)) {
		require.InDelta(t, 0.5, s.Expected[cpu], 0.01)
		require.Less(t, s.Combined, float32(1))
	}
	assert.Greater(t, highest(replay(m, changed(func(row []float32) { row[threads] += 30 }))), float32(1))
}

func TestTheLinearBaselineFollowsLoadAndPastAndSkipsAbsentValues(t *testing.T) {
	data := healthy(1, 1000)
	for i := 0; i < data.Rows.Rows; i += 3 {
		data.Rows.Row(i)[cpu] = float32(math.NaN())
	}
	m, err := detectors.TrainLinear(data)
	require.NoError(t, err)
	unseen := healthy(2, 300)
	for i, s := range replay(m, unseen) {
		row := unseen.Rows.Row(i + m.Lookback())
		require.InDelta(t, row[cpu], s.Expected[cpu], 0.05)
		require.InDelta(t, row[queue], s.Expected[queue], 8)
	}
}
