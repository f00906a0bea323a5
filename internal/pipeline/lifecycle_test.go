package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

const window = 30 // samples

func TestFirstModelNeedsSamplesAndTime(t *testing.T) {
	for _, c := range []struct {
		step     time.Duration
		replicas int
		after    time.Duration
		progress float64
	}{
		{time.Second, 3, 10 * time.Minute, 0.86}, // time binds
		{time.Minute, 1, 48 * time.Minute, 0.67}, // samples bind, and come a window at a time
		{time.Minute, 2, 32 * time.Minute, 0.67}, // and are pooled
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			w := newWorld(t, c.step)
			for i := range c.replicas {
				w.start(fmt.Sprint("pod-", i))
			}
			early := w.run(c.after)
			assert.Len(t, early.in(result.Learning), len(early))
			_, workloads := w.report()
			assert.InDelta(t, c.progress, workloads[0].Progress, 0.13)

			assert.Equal(t, result.Scoring, w.run(min(window*c.step, 3*time.Minute)).last().State)
			_, workloads = w.report()
			assert.Equal(t, 1.0, workloads[0].Progress)
		})
	}
}

func TestANewPodIsScoredAfterOneWindow(t *testing.T) {
	w := newWorld(t, time.Second)
	w.start("old")
	w.run(11 * time.Minute)
	w.start("new")
	results := w.run(window * w.step).of("new")
	assert.Equal(t, result.FillingWindow, results[0].State)
	assert.Equal(t, result.Scoring, results.last().State)
}

func TestScoringResumesQuietlyAfterAGap(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("pod")
	w.learn()
	for _, gap := range []time.Duration{2 * time.Minute, time.Hour, 3 * day} {
		w.now = w.now.Add(gap)
		results := w.run(window * w.step)
		assert.Equal(t, result.Scoring, results.last().State, "after %v", gap)
		assert.Less(t, results.peak(), float32(1), "after %v", gap)
		assert.Empty(t, results.causes(), "after %v", gap)
	}
}

func TestModelsOutliveARestart(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.learn()

	w.restart()
	assert.Equal(t, result.Scoring, w.run(window*w.step).last().State)
	assert.Equal(t, task.Load, w.tasks[0].Work)
	assert.NotNil(t, w.tasks[0].Model)
}

func TestLearningProgressOutlivesARestart(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()), func(w *world) { w.settings.Learning.MinSamples = 500 })
	w.start("pod")
	require.Equal(t, result.Learning, w.run(100*time.Minute).last().State)
	w.restart()
	assert.Equal(t, result.Scoring, w.run(50*time.Minute).last().State)
}

func TestADamagedModelIsLeftInPlaceAndLearningGoesOn(t *testing.T) {
	directory := t.TempDir()
	w := newWorld(t, 15*time.Second, storedIn(directory))
	w.start("pod")
	w.learn()
	files, _ := filepath.Glob(filepath.Join(directory, "*"+modelstore.ModelSuffix))
	require.Len(t, files, 1)
	require.NoError(t, os.WriteFile(files[0], []byte("ruined"), 0o600))

	w.restart()
	assert.Equal(t, result.Scoring, w.run(window*w.step).last().State, "from the stored samples")
	assert.ErrorContains(t, w.tasks[0].Err, filepath.Base(files[0]))
	content, _ := os.ReadFile(files[0])
	assert.Equal(t, "ruined", string(content))
}

func TestShortLivedJVMsLeaveNothingBehind(t *testing.T) {
	directory := t.TempDir()
	w := newWorld(t, time.Second, storedIn(directory))
	for i := range 12 {
		job := w.start(fmt.Sprint("job-", i))
		assert.Empty(t, w.run(4*time.Minute).causes())
		w.stop(job)
	}
	w.pipeline.Flush()
	assert.Nil(t, w.pipeline.Tasks.Next())
	files, _ := os.ReadDir(directory)
	assert.Empty(t, files)
}

func TestFrozenLearningChangesNothing(t *testing.T) {
	directory := t.TempDir()
	w := newWorld(t, 15*time.Second, storedIn(directory), func(w *world) { w.settings.Learning.Frozen = true })
	w.start("pod")
	assert.Equal(t, result.NoModel, w.run(3*time.Hour).last().State)
	for _, suffix := range []string{modelstore.ModelSuffix, modelstore.TrainingSetSuffix} {
		files, _ := filepath.Glob(filepath.Join(directory, "*"+suffix))
		assert.Empty(t, files)
	}
}

func TestEveryUnscoredEntitySaysWhy(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("pod")
	w.others = func() []sample.Sample {
		entity := func(workload, name, problem string) sample.Sample {
			group := topology.Group{Workload: topology.Workload{Name: workload}, Kind: topology.JVM}
			s := sample.Sample{Entity: topology.Entity{Group: group, Name: name}, Time: w.now, Values: sample.NoValues(), Problem: problem}
			s.Values[sample.Classes] = 5000
			return s
		}
		return []sample.Sample{entity("shop", "locked", "permission_denied"), entity("shop", "bare", ""), entity("other", "alone", "")}
	}
	results := w.run(3 * time.Hour)
	assert.EqualValues(t, "unreadable_permission_denied", results.of("locked").last().State)
	assert.EqualValues(t, "missing_allocation", results.of("bare").last().State)
	assert.Equal(t, result.NoFeatures, results.of("alone").last().State)
}

func TestADeadPodLeavesTheReportAndAdviceGoesStale(t *testing.T) {
	w := newWorld(t, 15*time.Second, func(w *world) { w.settings.Replicas.SeesAll = true })
	a, b := w.start("a"), w.start("b")
	a.Load, b.Load = 300, 300
	w.run(10 * time.Minute)
	w.stop(a)
	w.run(5 * w.step)
	entities, _ := w.report()
	assert.Equal(t, []string{"b"}, entities)

	w.stop(b)
	_, before := w.report()
	require.Less(t, before[0].Progress, 0.9)
	w.run(5 * time.Minute)
	entities, workloads := w.report()
	assert.Empty(t, entities)
	assert.Equal(t, replicas.Advice{Recommended: 3, Current: 1, Reason: replicas.Stale}, workloads[0].Advice)
	assert.Equal(t, before[0].Progress, workloads[0].Progress, "silence is no model")

	w.run(10 * time.Minute)
	_, workloads = w.report()
	assert.Empty(t, workloads)
}

func TestAReplayIsDeterministic(t *testing.T) {
	var runs [2]timeline
	t.Run("twice", func(t *testing.T) {
		for i := range runs {
			t.Run("", func(t *testing.T) {
				w := newWorld(t, 15*time.Second)
				w.start("a")
				w.start("b")
				runs[i] = w.run(90 * time.Minute).in(result.Scoring)
			})
		}
	})
	require.NotEmpty(t, runs[0])
	assert.Equal(t, runs[0], runs[1])
}

func TestPodsThatLiveForLessThanMinSpanGetAModel(t *testing.T) {
	w := newWorld(t, 5*time.Minute, func(w *world) { w.settings.Learning.MinSpan, w.settings.Learning.MinSamples = day, 200 })
	require.NoError(t, w.settings.Learning.Validate())
	var last result.Entity
	for i := range 5 {
		pod := w.start(fmt.Sprint("pod-", i))
		last = w.run(6 * time.Hour).last()
		w.stop(pod)
		assert.Equal(t, i == 4, last.State == result.Scoring, "after %d hours", 6*(i+1))
	}
}

func TestTrainingWorksWithTheSettingsOfAFrozenCollector(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()), func(w *world) { w.settings.Learning.Frozen = true })
	w.start("pod")
	trainer := pipeline.NewTrainer(w.settings)
	for range 200 {
		trainer.Observe(w.extractor.Add(w.measure(), time.Time{}))
	}
	require.NoError(t, trainer.Train(t.Context(), w.store, func(done *task.Task) error { return done.Err }))
	assert.Equal(t, result.Scoring, w.run(window*w.step).last().State)
}
