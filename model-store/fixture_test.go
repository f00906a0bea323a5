package modelstore_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/replicas/regress"
)

var update = flag.Bool("update", false, "write the fixtures of the current format version, and their expected scores")

func fixtures(version int, preset string) string {
	return filepath.Join("testdata", fmt.Sprint("v", version), preset)
}

func someTrainingSet(published bool) *modelstore.TrainingSet {
	return &modelstore.TrainingSet{Group: key, Raw: published, Names: []string{"requests", "cpu"}, Episodes: []modelstore.Episode{
		{Entity: "checkout-0", First: 1e9, Last: 1e9 + 15, Columns: []uint16{0, 1}, Values: []float32{100, 0.5, 110, 0.6}},
		{Entity: "checkout-1", First: 1e9, Last: 1e9 + 30, Columns: []uint16{1}, Values: []float32{0.25, 0.5, 0.75}},
	}}
}

func someState() *modelstore.State {
	at := func(minute int) time.Time { return time.Date(2027, 1, 1, 0, minute, 0, 0, time.UTC) }
	return &modelstore.State{Group: key, Entities: []modelstore.Entity{{Name: "checkout-1"}, {
		Name: "checkout-0", Started: at(1), Origin: at(2), Latest: at(50), LiveSet: 3 << 20,
		Trends:  []modelstore.Trend{{Signal: "live_set", Seconds: []float32{0, 600}, Values: []float32{1 << 20, 3 << 20}}},
		Warning: "heap_leak", Since: at(40), Restarts: []time.Time{at(0)},
	}}}
}

// todaysState is someState with what has been added since the first fixtures.
func todaysState() *modelstore.State {
	s := someState()
	e := &s.Entities[1]
	e.Urgent, e.Work, e.Trends[0].Work = true, 9000, []float32{0, 2000}
	e.Climbs = []modelstore.Climb{{Signal: "live_set", From: modelstore.Point{Value: 1 << 20}, Top: modelstore.Point{At: 600, Work: 2000, Value: 3 << 20}, IsLeak: true}}
	e.Baselines, e.Busiest = []modelstore.Baseline{{Signal: "cpu", Best: 1.25, Lately: 0.5}}, 80
	s.Habits = modelstore.Habits{
		CountsRequests: true,
		Bouts:          []modelstore.Bout{{Signal: "cpu", Level: 1.5, Seconds: 900, Limit: 2, Ended: e.Since}},
		Load:           slices.Repeat([]float32{3, 4}, 24), Seconds: slices.Repeat([]float32{60, 0}, 24),
	}
	return s
}

func someDemand() *modelstore.Demand {
	s := &replicas.State{
		Basis: "cores by cpu", Count: 7, Measured: time.UnixMilli(1e12).UTC(), Cost: 0.003,
		Demand: replicas.Minutes{End: 16_666_666, Values: []float32{1, 1.5, 2}}, Memory: replicas.Minutes{End: 5, Values: []float32{4}},
		Model: &replicas.Model{
			Params:    regress.Params{Kind: regress.Boosting, Trees: 1, Depth: 1},
			Regressor: &regress.Forest{Base: 0.5, Roots: []int32{0}, Nodes: []regress.Node{{Value: 0.25}}},
			Low:       -1, High: 2, Fitted: 20, Searched: 10,
		},
	}
	s.Errors.Model, s.Errors.Naive, s.Errors.Misses[2][40] = 0.1, 0.2, 0.3
	return &modelstore.Demand{Workload: key.Workload, State: s}
}

// fixedScores scores waves like the model's own, whose CPU rises from the fortieth row.
// Each row has the combined score and then the detectors'.
func fixedScores(m detectors.Detector) (scores [][]float32) {
	const rows, onset = 56, 40
	var values []float32
	for i := range rows {
		values = append(values, float32(2+math.Sin(float64(i))), float32(1+math.Sin(float64(i)+0.3)/2+float64(max(0, i-onset))/8))
	}
	subjects := []detectors.Subject{{Smoother: new(detectors.Smoother)}}
	for i := detectors.MaxLookback; i < rows; i++ {
		subjects[0].Time = float64(i)
		window := matrix.Dense{Rows: m.Lookback() + 1, Cols: 2, Data: append([]float32(nil), values[2*(i-m.Lookback()):2*(i+1)]...)}
		s := m.Score(new(detectors.Scratch), window, subjects, detectors.Everyone)[0]
		scores = append(scores, append([]float32{s.Combined}, s.ByAlgorithm[:]...))
	}
	return scores
}

func writeFixtures(t *testing.T, directory, preset string) {
	require.NoError(t, os.RemoveAll(directory))
	store, m := modelstore.New(modelstore.Directory(directory)), train(t, preset)
	require.NoError(t, store.SaveModel(t.Context(), m))
	require.NoError(t, store.SaveTrainingSet(t.Context(), someTrainingSet(preset == "published")))
	require.NoError(t, store.SaveState(t.Context(), todaysState()))
	if preset == "default" {
		require.NoError(t, store.SaveDemand(t.Context(), someDemand()))
	}
	var lines []byte
	for _, row := range fixedScores(m.Detector) {
		line, err := json.Marshal(row)
		require.NoError(t, err)
		lines = append(append(lines, line...), '\n')
	}
	require.NoError(t, os.WriteFile(filepath.Join(directory, "scores.jsonl"), lines, 0o600))
}

// Once a version has been released its fixtures stand for users' files, and must not be updated.
func TestFilesOfEveryVersionLoadWithTheSameScores(t *testing.T) {
	for _, preset := range presets {
		if *update {
			writeFixtures(t, fixtures(modelstore.FormatVersion, preset), preset)
		}
		for version := 1; version <= modelstore.FormatVersion; version++ {
			t.Run(fmt.Sprint(preset, version), func(t *testing.T) {
				store := modelstore.New(modelstore.Directory(fixtures(version, preset)))
				set, err := store.LoadTrainingSet(t.Context(), key)
				require.NoError(t, err)
				assert.Equal(t, someTrainingSet(preset == "published"), set)
				state, err := store.LoadState(t.Context(), key)
				require.NoError(t, err)
				assert.Equal(t, map[int]*modelstore.State{1: someState(), 2: todaysState()}[version], state)

				demand, err := modelstore.New(modelstore.Directory(fixtures(version, "default"))).LoadDemand(t.Context(), key.Workload)
				require.NoError(t, err)
				assert.Equal(t, someDemand(), demand)

				m, err := store.LoadModel(t.Context(), key)
				require.NoError(t, err)
				require.NotNil(t, m)
				file, err := os.Open(filepath.Join(fixtures(version, preset), "scores.jsonl"))
				require.NoError(t, err)
				defer file.Close()
				expected, scores := json.NewDecoder(file), fixedScores(m.Detector)
				for i, row := range scores {
					var want []float32
					require.NoError(t, expected.Decode(&want))
					if version == 1 && preset == "default" {
						// It has been migrated, so it need only agree on what is clear.
						if want[0] < 0.3 || want[0] > 4 {
							require.Equal(t, want[0] > 1, row[0] > 1, "row %d", i)
						}
						continue
					}
					const rounding = 1e-3 // by which the plain Go and AVX2 kernels may differ
					require.InDeltaSlice(t, want, row, rounding*float64(max(1, want[0])),
						"row %d; before the version's release, go test ./model-store -update renews the fixtures", i)
				}
				assert.Greater(t, scores[len(scores)-1][0], max(1, scores[0][0]), "the fault shows")
			})
		}
	}
}
