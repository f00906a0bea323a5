package detectors_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
)

const (
	rowsPerDay = 144
	noon       = rowsPerDay / 2
	series     = 12
)

// table returns days of series that all go from 20 at midnight to 80 at noon,
// followed by the time of day. Change, if any, is given each row's series.
func table(seed uint64, series, days int, change func(i int, values []float32)) *detectors.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := &detectors.Data{Rows: matrix.New(days*rowsPerDay, series+2)}
	for j := range series {
		data.Inputs = append(data.Inputs, detectors.Input{Name: strconv.Itoa(j), Harm: detectors.Change})
	}
	data.Inputs = append(data.Inputs, detectors.Input{Name: "sine"}, detectors.Input{Name: "cosine"})
	for i := range data.Rows.Rows {
		row := data.Rows.Row(i)
		sine, cosine := math.Sincos(2 * math.Pi * float64(i) / rowsPerDay)
		for j := range series {
			row[j] = float32(50 - 30*cosine + 2*rng.NormFloat64())
		}
		row[series], row[series+1] = float32(sine), float32(cosine)
		if change != nil {
			change(i, row[:series])
		}
		data.Times = append(data.Times, float64(i)*86400/rowsPerDay)
	}
	return data
}

var tableModel = sync.OnceValues(func() (*detectors.Ensemble, error) {
	return detectors.TrainEnsemble(context.Background(), table(1, series, 7, nil), detectors.EnsembleSettings(), 1)
})

func shift(by float32) func(int, []float32) {
	return func(_ int, values []float32) {
		for j := range values {
			values[j] += by
		}
	}
}

// The series agree with each other and with their past, and stay in their range.
func TestSeriesThatAllMissTheirDailyPeakAreFound(t *testing.T) {
	m, err := tableModel()
	require.NoError(t, err)
	assert.Less(t, highest(replay(m, table(2, series, 2, nil))), float32(1))

	idle := replay(m, table(2, series, 1, func(_ int, values []float32) {
		for j := range values {
			values[j] = min(values[j], 25)
		}
	}))
	assert.Greater(t, idle[noon].Combined, float32(1))
	assert.Greater(t, idle[noon].ByAlgorithm[detectors.RBM], float32(2))
}

func TestASmallShiftFadesOverDays(t *testing.T) {
	m, err := tableModel()
	require.NoError(t, err)
	scores := replay(m, table(2, series, 4, shift(5)))
	first, last := scores[:rowsPerDay/4], scores[3*rowsPerDay:][:rowsPerDay/4]
	assert.Less(t, highest(last), 0.8*highest(first))
}

func TestAFaultThatLastsOrCreepsIsNotAdopted(t *testing.T) {
	m, err := tableModel()
	require.NoError(t, err)
	for name, change := range map[string]func(int, []float32){
		"lasts":  func(_ int, values []float32) { values[0] += 60 },
		"creeps": func(i int, values []float32) { values[0] += 3 * float32(i) / rowsPerDay },
	} {
		scores := replay(m, table(2, series, 20, change))
		for _, s := range scores[len(scores)-rowsPerDay:] {
			require.Greater(t, s.Combined, float32(1), name)
		}
	}
}

func TestANewModelDoesNotInheritTheOffsetsOfTheLast(t *testing.T) {
	m, err := tableModel()
	require.NoError(t, err)
	successor, shifted := *m, table(2, series, 3, shift(5))
	var used detectors.Smoother
	replayWith(&used, m, shifted)
	got, want := replayWith(&used, &successor, shifted)[noon], replay(m, shifted)[noon]
	assert.Equal(t, want.Expected, got.Expected)
}

func TestEachAlgorithmFollowsALoneSeries(t *testing.T) {
	m, err := detectors.TrainEnsemble(t.Context(), table(1, 1, 7, nil), detectors.EnsembleSettings(), 1)
	require.NoError(t, err)
	scores := replay(m, table(2, 1, 1, func(i int, values []float32) {
		if i == noon {
			values[0] = 20
		}
	}))
	fault := noon - m.Lookback()
	assert.Less(t, highest(scores[:fault]), float32(1))
	assert.Greater(t, slices.Min(scores[fault].ByAlgorithm[:]), float32(1))
}

func TestScoringAllocatesNothing(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	var scratch detectors.Scratch
	rows, subjects := healthy(2, m.Lookback()+1).Rows, []detectors.Subject{{Smoother: new(detectors.Smoother)}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { m.Score(&scratch, rows, subjects, detectors.Everyone) }))
}
