package detectors_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

const (
	load = iota
	cpu
	threads
	queue
	mirror // always equal to queue
)

// healthy returns rows in which CPU follows a wandering load.
func healthy(seed uint64, rows int) *detectors.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := &detectors.Data{
		Inputs: []detectors.Input{
			{Name: "load"},
			{Name: "cpu", Harm: detectors.Rise, Slack: 0.05, FollowsLoad: true},
			{Name: "threads", Harm: detectors.Rise, Slack: 5},
			{Name: "queue", Harm: detectors.Change},
			{Name: "mirror", Harm: detectors.Change},
		},
		Load: "load", Rows: matrix.New(rows, 5), Runs: []int{rows},
	}
	for i := range rows {
		l, q := 100+50*math.Sin(float64(i)/20), 50+20*math.Sin(float64(i)/7)+rng.NormFloat64()
		copy(data.Rows.Row(i), []float32{float32(l), float32(0.1 + 0.004*l + 0.01*rng.NormFloat64()), 40, float32(q), float32(q)})
		data.Times = append(data.Times, float64(i))
	}
	return data
}

var defaultModel = sync.OnceValues(func() (*detectors.Ensemble, error) {
	return detectors.TrainEnsemble(context.Background(), healthy(1, 1000), detectors.EnsembleSettings(), 1)
})

// replay scores the rows of one entity in turn.
func replay(m detectors.Detector, data *detectors.Data) []detectors.Score {
	return replayWith(new(detectors.Smoother), m, data)
}

func replayWith(smoother *detectors.Smoother, m detectors.Detector, data *detectors.Data) (scores []detectors.Score) {
	for i := m.Lookback(); i < data.Rows.Rows; i++ {
		subject := detectors.Subject{Time: data.Times[i], Smoother: smoother}
		scores = append(scores, m.Score(new(detectors.Scratch), data.Rows.Slice(i-m.Lookback(), i+1), []detectors.Subject{subject}, detectors.Everyone)[0])
	}
	return scores
}

func highest(scores []detectors.Score) (combined float32) {
	for _, s := range scores {
		combined = max(combined, s.Combined)
	}
	return combined
}

// changed returns unseen healthy rows with change applied to the last 100.
func changed(change func(row []float32)) *detectors.Data {
	data := healthy(2, 300)
	for i := 200; i < 300; i++ {
		change(data.Rows.Row(i))
	}
	return data
}

func TestWhatDoesNoHarmScoresBelowOne(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	absent := float32(math.NaN())
	for name, change := range map[string]func([]float32){
		"nothing":        func([]float32) {},
		"less CPU":       func(row []float32) { row[cpu] = 0 },
		"a few threads":  func(row []float32) { row[threads] += 2 },
		"an unseen load": func(row []float32) { row[load], row[cpu] = 1000, 4.1 },
		"an absent load": func(row []float32) { row[load], row[threads] = absent, absent },
		"absent values":  func(row []float32) { row[queue], row[mirror], row[threads] = absent, absent, absent },
	} {
		assert.Less(t, highest(replay(m, changed(change))), float32(1), name)
	}
}

func TestEveryDetectorFindsAFaultAndItsInput(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	for column, gain := range map[int]float32{cpu: 0.3, threads: 30, queue: -80} {
		data := changed(func(row []float32) { row[column] += gain })
		scores := replay(m, data)
		last := scores[len(scores)-1]
		assert.Greater(t, slices.Min(last.ByAlgorithm[:]), float32(1), "column %d", column)
		assert.Equal(t, column, slices.Index(last.Inputs, slices.Max(last.Inputs)))
		assert.InEpsilon(t, data.Rows.Row(299)[column]-gain, last.Expected[column], 0.3, "column %d", column)
	}
}

// Each value is within its healthy range, so no threshold on one input could tell.
func TestABrokenRelationIsFound(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	scores := replay(m, changed(func(row []float32) { row[queue], row[mirror] = 68, 32 }))
	last := scores[len(scores)-1]
	assert.Greater(t, min(last.Combined, last.ByAlgorithm[detectors.LSTM], last.ByAlgorithm[detectors.KMeans]), float32(1))
}

func TestAbsurdInputScoresHighButFiniteAndIsSoonForgotten(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	data := healthy(2, 100)
	data.Rows.Row(70)[queue] = math.MaxFloat32
	scores := replay(m, data)
	assert.Greater(t, highest(scores), float32(1000))
	assert.True(t, kernel.Finite([]float32{highest(scores)}))
	assert.Less(t, scores[len(scores)-1].Combined, float32(1))
}

func TestABatchScoresAsItsMembersDoAlone(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	window, data := m.Lookback()+1, healthy(3, 13*(m.Lookback()+1))
	subjects := make([]detectors.Subject, 13)
	for i := range subjects {
		subjects[i].Smoother = new(detectors.Smoother)
	}
	for i, together := range m.Score(new(detectors.Scratch), data.Rows, subjects, detectors.Everyone) {
		alone := m.Score(new(detectors.Scratch), data.Rows.Slice(i*window, (i+1)*window), []detectors.Subject{{Smoother: new(detectors.Smoother)}}, detectors.Everyone)
		assert.Equal(t, alone[0], together)
	}
}

func TestAModelGoneBlindDoesNotReplaceAGoodOne(t *testing.T) {
	incumbent, err := tableModel()
	require.NoError(t, err)
	successor, err := detectors.TrainEnsemble(t.Context(), table(5, series, 7, nil), detectors.EnsembleSettings(), 2)
	require.NoError(t, err)
	assert.NoError(t, successor.CanReplace(incumbent))

	rng := rand.New(rand.NewPCG(1, 1))
	scrambled := table(5, series, 7, func(_ int, values []float32) {
		for j := range values {
			values[j] = 15 + 70*rng.Float32()
		}
	})
	blind, err := detectors.TrainEnsemble(t.Context(), scrambled, detectors.EnsembleSettings(), 2)
	require.NoError(t, err)
	assert.ErrorIs(t, blind.CanReplace(incumbent), detectors.ErrWorse)
}

func TestTheVoteDecidesTheCombinedScore(t *testing.T) {
	m, err := defaultModel()
	require.NoError(t, err)
	score := func(column int, gain float32, vote detectors.Vote) detectors.Score {
		rows := changed(func(row []float32) { row[column] += gain }).Rows.Slice(250, 251+m.Lookback())
		return m.Score(new(detectors.Scratch), rows, []detectors.Subject{{Smoother: new(detectors.Smoother)}}, vote)[0]
	}
	mean := func(s detectors.Score) float32 { return (s.ByAlgorithm[0] + s.ByAlgorithm[1] + s.ByAlgorithm[2]) / 3 }
	change, rise := score(queue, 30, detectors.Everyone), score(cpu, 0.3, detectors.Everyone)
	assert.InEpsilon(t, mean(change), change.Combined, 1e-3)
	assert.InEpsilon(t, (mean(rise)+slices.Min(rise.ByAlgorithm[:]))/2, rise.Combined, 5e-3)
	assert.Less(t, rise.Combined, mean(rise), "of a rise, the lowest voice counts for half")
	alone := score(queue, 30, detectors.Vote{Voters: [3]bool{detectors.RBM: true}, Threshold: 2})
	assert.InEpsilon(t, change.ByAlgorithm[detectors.RBM]/2, alone.Combined, 1e-5)
}

func TestTooFewRowsAreRefused(t *testing.T) {
	data := healthy(1, 12)
	data.Runs = []int{4, 4, 4}
	_, err := detectors.TrainEnsemble(t.Context(), data, detectors.EnsembleSettings(), 1)
	assert.ErrorIs(t, err, detectors.ErrTooLittleData)
}

// The papers' rules are worked out here from the bare networks.
func TestThePublishedFormFollowsThePapers(t *testing.T) {
	data := healthy(1, 400)
	m, err := detectors.TrainPublished(t.Context(), data, detectors.PublishedSettings(), 1)
	require.NoError(t, err)
	assert.Equal(t, lstm.Shape{Steps: 4, Layers: 2, Cells: 8}, m.LSTM.Shape)
	assert.Equal(t, []int{cpu, threads}, m.LSTM.Heads)
	assert.Equal(t, m.RBM.Visible, m.RBM.Hidden)

	unit := matrix.New(400, 5)
	for at, x := range data.Rows.Data {
		if s := m.Scales[at%5]; s.High > s.Low {
			unit.Data[at] = (x - s.Low) / (s.High - s.Low)
		}
	}
	var targets []int
	for row := m.Lookback(); row < 400; row++ {
		targets = append(targets, row)
	}
	n := float64(len(targets))

	predicted := m.LSTM.Predict(new(lstm.Scratch), unit, targets)
	misses := [2][]float64{}
	for i, row := range targets {
		for head, column := range m.LSTM.Heads {
			misses[head] = append(misses[head], math.Abs(float64(predicted.Row(i)[head]-unit.Row(row)[column])))
		}
	}

	energies := make([]float32, len(targets))
	m.RBM.FreeEnergy(new(rbm.Scratch), energies, unit.Slice(m.Lookback(), 400))
	var mean, variance, covariance float64
	for _, g := range energies {
		mean += float64(g) / n
	}
	for i, g := range energies {
		variance += math.Pow(float64(g)-mean, 2) / n
		covariance += (float64(i) - (n-1)/2) * (float64(g) - mean) / n
	}
	slope := covariance / ((n*n - 1) / 12)

	var motion matrix.Dense
	kmeans.Motion{Difference: 1, Smooth: 3, Lags: 5}.Describe(&motion, unit, targets, []int{cpu})
	var distances []float64
	for _, match := range m.KMeans.Nearest(new(kmeans.Scratch), motion) {
		distances = append(distances, math.Sqrt(float64(match.SquaredDistance)))
	}
	nearest, farthest := slices.Min(distances), slices.Max(distances)

	for i, got := range replay(m, data) {
		trend := mean + slope*(float64(i)-(n-1)/2)
		require.InDeltaSlice(t, []float64{
			max(misses[0][i]/slices.Max(misses[0]), misses[1][i]/slices.Max(misses[1])),
			math.Abs(float64(energies[i])-trend) / (3 * math.Sqrt(variance)),
			(distances[i] - nearest) / (farthest - nearest),
		}, got.ByAlgorithm[:], 1e-3, "row %d", i)
	}
}
