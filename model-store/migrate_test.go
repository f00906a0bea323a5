package modelstore_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

func fileIn(t *testing.T, directory, suffix string) []byte {
	paths, _ := filepath.Glob(filepath.Join(directory, "*"+suffix))
	require.Len(t, paths, 1)
	content, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	return content
}

func opened(t testing.TB, content []byte) (version int, body []byte) {
	fields, _, err := msgp.ReadMapStrIntfBytes(content, nil)
	require.NoError(t, err)
	return int(fields["version"].(int64)), fields["body"].([]byte)
}

func TestOnlyFilesWhoseMeaningChangedHaveANewVersion(t *testing.T) {
	for preset, versions := range map[string]map[string]int{
		"default":   {modelstore.ModelSuffix: 2, modelstore.TrainingSetSuffix: 2, modelstore.StateSuffix: 1, modelstore.DemandSuffix: 1},
		"published": {modelstore.ModelSuffix: 1, modelstore.TrainingSetSuffix: 1, modelstore.StateSuffix: 1},
	} {
		directory := t.TempDir()
		writeFixtures(t, directory, preset)
		for suffix, want := range versions {
			version, _ := opened(t, fileIn(t, directory, suffix))
			assert.Equal(t, want, version, preset+suffix)
		}
	}
}

func TestAModelIsMigratedOnceAndAlwaysAlike(t *testing.T) {
	content := fileIn(t, fixtures(1, "default"), modelstore.ModelSuffix)
	store := modelstore.New(&oneFile{content})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := store.LoadModel(stopped, key)
	require.ErrorIs(t, err, context.Canceled)
	require.NotErrorIs(t, err, modelstore.ErrDamaged)

	first, err := store.LoadModel(t.Context(), key)
	require.NoError(t, err)
	again, err := store.LoadModel(t.Context(), key)
	require.NoError(t, err)
	assert.Same(t, first.Detector, again.Detector)
	elsewhere, err := modelstore.DecodeModel(content)
	require.NoError(t, err)
	assert.True(t, first.Same(elsewhere))

	want := train(t, "default")
	// Version 1 kept the highest load, and a new model leaves out the top few rows.
	assert.InEpsilon(t, want.Detector.Structure().Load.Peak, first.Detector.Structure().Load.Peak, 0.005)
	want.Detector = first.Detector
	assert.Equal(t, want, first)
}

func TestAReplacedModelOfVersion1IsKeptAsItWas(t *testing.T) {
	directory, m := t.TempDir(), train(t, "default")
	require.NoError(t, os.CopyFS(directory, os.DirFS(fixtures(1, "default"))))
	former, store := fileIn(t, directory, modelstore.ModelSuffix), modelstore.New(modelstore.Directory(directory))
	m.Group.Workload.Cluster = "eu" // which inherits it
	require.NoError(t, store.SaveModel(t.Context(), m))
	assert.Equal(t, former, fileIn(t, directory, modelstore.PreviousSuffix))
	previous, err := store.LoadPreviousModel(t.Context(), m.Group)
	require.NoError(t, err)
	assert.Equal(t, m.Group, previous.Group)
}

// The models in testdata/v1/kinds learned from rows that waved by a tenth around these levels.
func TestEveryKindOfModelIsMigrated(t *testing.T) {
	levels := map[string]float32{"cpu": 0.5, "memory_used": 400 << 20, "live_set": 100 << 20, "requests": 50, "queue": 30, "request_time": 7, "custom_error_share": 3}
	for kind, names := range map[topology.Kind][]string{
		topology.JVM:       {"requests", "cpu", "live_set", "custom_error_share"},
		topology.Container: {"cpu", "memory_used"},
		topology.Node:      {"cpu", "memory_used"},
		topology.Custom:    {"queue", "request_time"},
	} {
		store := modelstore.New(modelstore.Directory(fixtures(1, "kinds")))
		m, err := store.LoadModel(t.Context(), topology.Group{Workload: key.Workload, Kind: kind})
		require.NoError(t, err)
		inputs := m.Detector.Structure().Inputs
		require.Len(t, inputs, len(names))
		score := func(raised int) (last float32) {
			subjects := []detectors.Subject{{Smoother: new(detectors.Smoother)}}
			for now := range 30 {
				rows := matrix.Dense{Rows: m.Detector.Lookback() + 1, Cols: len(names)}
				for i := range rows.Rows {
					for j, name := range names {
						x := levels[name] * float32(1+math.Sin(float64(now+i)/8)/10)
						if j == raised {
							x *= 2
						}
						rows.Data = append(rows.Data, x)
					}
				}
				last = m.Detector.Score(new(detectors.Scratch), rows, subjects, detectors.Everyone)[0].Combined
			}
			return last
		}
		assert.Less(t, score(-1), float32(1), kind)
		for j, in := range inputs {
			assert.Equal(t, names[j], in.Name)
			if in.Harm != detectors.Harmless {
				assert.Greater(t, score(j), float32(1), "%s of a %s", in.Name, kind)
			}
		}
	}
}

func TestAValidChecksumDoesNotExcuseAnInvalidModelOfVersion1(t *testing.T) {
	_, body := opened(t, fileIn(t, fixtures(1, "default"), modelstore.ModelSuffix))
	for _, key := range []string{"costs", "centroids", "heads", "tolerances", "spread"} {
		_, err := modelstore.DecodeModel(envelope("model", 1, bytes.ReplaceAll(body, []byte(key), bytes.ToUpper([]byte(key)))))
		assert.ErrorIs(t, err, modelstore.ErrDamaged, "without %s", key)
	}
}

func asVersion1(t *testing.T, set *modelstore.TrainingSet) *modelstore.TrainingSet {
	file := new(oneFile)
	store := modelstore.New(file)
	require.NoError(t, store.SaveTrainingSet(t.Context(), set))
	_, body := opened(t, file.content)
	file.content = envelope("memory", 1, body)
	loaded, err := store.LoadTrainingSet(t.Context(), set.Group)
	require.NoError(t, err)
	return loaded
}

func TestATrainingSetOfVersion1GetsTodaysColumns(t *testing.T) {
	absent := float32(math.NaN())
	set := &modelstore.TrainingSet{
		Group: key, Names: []string{"requests", "request_time", "compiling", "cpu", "young", "queue", "request_latency"},
		Episodes: []modelstore.Episode{{First: 1, Last: 31, Columns: []uint16{4, 0, 1, 2, 3, 5, 6}, Values: []float32{
			0, 100, 25, 0.25, 0.5, 7, 9,
			1, 100, 50, 0.25, 0.5, 7, 9,
			0, 0, 0, 0, 0, 7, 9,
		}}, {First: 1, Last: 2, Columns: []uint16{2}, Values: []float32{1, 1}}},
	}
	migrated := asVersion1(t, set)
	require.Len(t, migrated.Episodes, 1)
	var names []string
	for _, column := range migrated.Episodes[0].Columns {
		names = append(names, migrated.Names[column])
	}
	assert.Equal(t, []string{"process_age", "requests", "request_latency", "cpu", "queue", "custom_request_latency"}, names)
	assert.InDeltaSlice(t, slices.Concat(
		[]float32{3600, 100, 0.25, 0.75, 7, 9},
		[]float32{absent, 100, 0.5, absent, 7, 9},
		[]float32{3600, 0, absent, 0, 7, 9},
	), migrated.Episodes[0].Values, 0)

	set.Raw = true
	assert.Equal(t, set, asVersion1(t, set), "raw features are no signals")
	set.Raw, set.Group.Kind = false, topology.Custom
	assert.Equal(t, set, asVersion1(t, set), "nor are a table's columns")
}

func TestAStateIsValidated(t *testing.T) {
	infinite := float32(math.Inf(1))
	for name, damage := range map[string]func(*modelstore.State){
		"work":         func(s *modelstore.State) { s.Entities[1].Work = math.NaN() },
		"trend's work": func(s *modelstore.State) { s.Entities[1].Trends[0].Work = []float32{1, 2, 3} },
		"climb":        func(s *modelstore.State) { s.Entities[1].Climbs[0].Top.Value = infinite },
		"baseline":     func(s *modelstore.State) { s.Entities[1].Baselines[0].Best = infinite },
		"bout":         func(s *modelstore.State) { s.Habits.Bouts[0].Seconds = -1 },
		"hours":        func(s *modelstore.State) { s.Habits.Seconds = s.Habits.Seconds[1:] },
		"load":         func(s *modelstore.State) { s.Habits.Load[3] = infinite },
	} {
		state := todaysState()
		damage(state)
		assert.ErrorIs(t, modelstore.New(new(oneFile)).SaveState(t.Context(), state), modelstore.ErrDamaged, name)
	}
}
