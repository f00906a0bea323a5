package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

var shop = topology.Group{Workload: topology.Workload{Name: "shop"}, Kind: topology.JVM}

// polling is the upkeep of a connector, in which it looks for new models.
func (w *world) polling() { w.pipeline.Maintain(w.now) }

// loaded returns the model that was last read from the store.
func (w *world) loaded() (m *modelstore.Model) {
	for _, job := range w.tasks {
		if job.Work == task.Load && job.Model != nil {
			m = (*modelstore.Model)(job.Model)
		}
	}
	return m
}

func TestARestartInMidLeakKeepsTheWarningAndTheForecast(t *testing.T) {
	for name, clean := range map[string]bool{"shut down": true, "killed": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
			j := w.start("pod")
			w.learn()
			leak := w.grow(&j.Live, 500*mib, 2*time.Hour)
			before := w.run(time.Hour, leak).last()
			require.Equal(t, verdict.HeapLeak, before.Warning)
			secondsBefore, _ := before.Soonest()

			if clean {
				w.shutDown()
			}
			w.restart()
			after := w.run(10*time.Minute, leak)
			assert.Len(t, after.warned(), len(after))
			seconds, ok := after[2].Soonest()
			require.True(t, ok)
			assert.InEpsilon(t, secondsBefore, seconds, 0.1)
		})
	}
}

func TestAJVMThatRestartedMeanwhileStartsClean(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()
	j.Blocked = 20
	require.Equal(t, verdict.Deadlock, w.run(10*time.Minute).last().Warning)
	w.shutDown()
	w.restart()

	w.now = w.now.Add(time.Minute)
	w.stop(j)
	w.start("pod")
	assert.Empty(t, w.run(10*time.Minute).causes())
}

func TestAModelCanBeRolledBack(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.learn()
	first, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	w.run(3 * time.Hour)
	second, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	require.False(t, second.Same(first), "retrained on schedule")

	w.settings.Learning.RollBack = []string{"shop"}
	w.restart()
	assert.Equal(t, result.Scoring, w.run(12*time.Hour, w.polling).last().State)
	assert.True(t, w.loaded().Same(first))
	unchanged, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	assert.True(t, unchanged.Same(second))
}

// Kubernetes mounts a ConfigMap as links into ..data, and updates it by swapping that link.
func TestMountedModelsReloadAndABadOneDoesNotUnseatTheLast(t *testing.T) {
	trained, mount := t.TempDir(), t.TempDir()
	w := newWorld(t, 15*time.Second, storedIn(trained))
	w.start("pod")
	w.learn()
	w.run(3 * time.Hour)
	models, _ := filepath.Glob(filepath.Join(trained, "*"+modelstore.ModelSuffix))
	previous, _ := filepath.Glob(filepath.Join(trained, "*"+modelstore.PreviousSuffix))
	name := filepath.Base(models[0])
	require.NoError(t, os.Symlink(filepath.Join("..data", name), filepath.Join(mount, name)))
	publish := func(content []byte) {
		version := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(version, name), content, 0o600))
		require.NoError(t, os.Symlink(version, filepath.Join(mount, "..next")))
		require.NoError(t, os.Rename(filepath.Join(mount, "..next"), filepath.Join(mount, "..data")))
	}

	storedIn(mount)(w)
	w.settings.Learning.Frozen = true
	w.restart()
	assert.Equal(t, result.NoModel, w.run(5*time.Minute, w.polling).last().State)
	for _, path := range []string{previous[0], models[0]} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		publish(content)
		assert.Equal(t, result.Scoring, w.run(2*time.Minute, w.polling).last().State)
		want, _ := modelstore.DecodeModel(content)
		assert.True(t, w.loaded().Same(want))
	}

	publish([]byte("ruined"))
	results := w.run(2*time.Minute, w.polling)
	assert.Len(t, results.in(result.Scoring), len(results))
	assert.Condition(t, func() bool {
		for _, job := range w.tasks {
			if job.Err != nil {
				return assert.ErrorIs(t, job.Err, modelstore.ErrDamaged)
			}
		}
		return false
	})
}

func TestASeasonedModelIsNotReplacedByMinutesOfData(t *testing.T) {
	directory := t.TempDir()
	w := newWorld(t, time.Minute, storedIn(directory))
	w.start("pod")
	w.run(3 * day)
	sets, _ := filepath.Glob(filepath.Join(directory, "*"+modelstore.TrainingSetSuffix))
	require.NoError(t, os.Remove(sets[0]))

	w.restart()
	w.run(12 * time.Hour)
	current, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	assert.True(t, current.Same(w.loaded()))
}

func TestTheTrainingSetIsBoundedYetSpansWeeksAndKeepsARarePeak(t *testing.T) {
	w := newWorld(t, 5*time.Minute, storedIn(t.TempDir()), func(w *world) { w.settings.Learning.RetrainEvery = 2 * day })
	a := w.start("a")
	w.start("b")
	w.start("c")
	w.run(3 * day)
	a.Load = 180
	w.run(time.Hour)
	a.Load = 100
	w.run(14 * day)

	m, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	assert.LessOrEqual(t, m.Samples, 4096)
	assert.Greater(t, m.To.Sub(m.From), 14*day)

	set, err := w.store.LoadTrainingSet(t.Context(), shop)
	require.NoError(t, err)
	var peak float32
	for _, e := range set.Episodes {
		for i, value := range e.Values {
			if set.Names[e.Columns[i%len(e.Columns)]] == "requests" && value > peak {
				peak = value
			}
		}
	}
	assert.Greater(t, peak, float32(170))
}

func TestThereIsNoHeapEvidenceUntilTheOldGenerationIsCollected(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("pod")
	results := w.run(10 * time.Minute)
	assert.True(t, results[3].NoHeapEvidence)
	assert.False(t, results.last().NoHeapEvidence)
}
