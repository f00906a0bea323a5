package pipeline_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// upgraded returns a world whose store a release of format version 1 left, less the
// files that have other endings. That release had watched the JVM for four hours,
// the last in a leak, which goes on with each call of leak.
func upgraded(t *testing.T, frozen bool, endings ...string) (w *world, directory string, j *fakejvm.JVM, leak func()) {
	directory = t.TempDir()
	for name, content := range filesIn(t, filepath.Join("testdata", "version1"), endings...) {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), content, 0o600))
	}
	w = newWorld(t, 15*time.Second, storedIn(directory), func(w *world) { w.settings.Learning.Frozen = frozen })
	j = w.start("pod")
	leak = w.grow(&j.Live, 500*mib, 2*time.Hour)
	for began := w.now; w.now.Sub(began) < 4*time.Hour; {
		if w.now = w.now.Add(w.step); w.now.Sub(began) > 3*time.Hour {
			leak()
		}
		j.Read(pmetric.NewMetrics(), w.now)
	}
	return w, directory, j, leak
}

func filesIn(t *testing.T, directory string, endings ...string) map[string][]byte {
	files := map[string][]byte{}
	for _, ending := range endings {
		paths, _ := filepath.Glob(filepath.Join(directory, "*"+ending))
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			files[filepath.Base(path)] = content
		}
	}
	require.NotEmpty(t, files)
	return files
}

func (w *world) requireNoTaskFailed() {
	for _, job := range w.tasks {
		require.NoError(w.t, job.Err)
	}
}

func TestAnUpgradeInMidLeakKeepsTheWarningAndTheForecast(t *testing.T) {
	for name, frozen := range map[string]bool{"frozen": true, "learning": false} {
		t.Run(name, func(t *testing.T) {
			w, _, j, leak := upgraded(t, frozen, ".msgpack")
			after := w.run(20*time.Minute, leak, w.polling)
			w.requireNoTaskFailed()
			assert.Len(t, after.warned(), len(after))
			assert.Equal(t, []verdict.Cause{verdict.HeapLeak}, after.causes())
			assert.Equal(t, result.Scoring, after.last().State)
			_, atOnce := after[2].Soonest()
			assert.True(t, atOnce)
			seconds, _ := after[len(after)-1].Soonest()
			assert.InEpsilon(t, (j.OldLimit()-j.Live)/(500*mib)*(2*time.Hour).Seconds(), seconds, 0.2)
		})
	}
}

func TestALoneFrozenModelOfVersion1ServesAndIsLeftAsItIs(t *testing.T) {
	w, directory, j, _ := upgraded(t, true, modelstore.ModelSuffix)
	before := filesIn(t, directory, modelstore.ModelSuffix)
	w.stop(j)
	j = w.start("next")
	healthy := w.run(2*time.Hour, w.polling)
	assert.Empty(t, healthy.causes())
	assert.Equal(t, result.Scoring, healthy.last().State)
	j.ExtraCPU = 0.5
	assert.Equal(t, verdict.CPUSpin, w.run(20*time.Minute, w.polling).last().Warning)

	w.shutDown()
	w.requireNoTaskFailed()
	assert.Equal(t, before, filesIn(t, directory, modelstore.ModelSuffix, modelstore.PreviousSuffix, modelstore.TrainingSetSuffix))
	loads := slices.DeleteFunc(w.tasks, func(job *task.Task) bool { return job.Model == nil })
	assert.Len(t, loads, 1, "no poll took it for a new model")
}

func TestLearningGoesOnFromAStoreOfVersion1(t *testing.T) {
	w, _, j, _ := upgraded(t, false, ".msgpack")
	former, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	w.stop(j)
	w.start("next")
	assert.Empty(t, w.run(4*time.Hour, w.polling).of("next").causes())
	w.requireNoTaskFailed()

	next, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	require.True(t, next.To.After(former.To))
	assert.Equal(t, former.From, next.From, "the stored samples are learned from")
	var watched []string
	for _, in := range next.Detector.Structure().Inputs {
		assert.NotEqual(t, detectors.Change, in.Harm, "%s has become a custom series", in.Name)
		watched = append(watched, in.Name)
	}
	assert.Contains(t, watched, "request_latency")
}

// unreadableOnce is a directory whose next read of a state fails.
type unreadableOnce struct {
	modelstore.Directory
	failed bool
}

func (d *unreadableOnce) Get(ctx context.Context, name string) ([]byte, error) {
	if !d.failed && strings.HasSuffix(name, modelstore.StateSuffix) {
		d.failed = true
		return nil, errors.New("not now")
	}
	return d.Directory.Get(ctx, name)
}

func TestAJobThatPassedIsStillKnownAfter(t *testing.T) {
	for name, interlude := range map[string]func(w *world, directory string){
		"a restart": func(w *world, _ string) { w.restart() },
		"a restart in which the state cannot be read": func(w *world, directory string) {
			w.store = modelstore.New(&unreadableOnce{Directory: modelstore.Directory(directory)})
			w.restart()
			w.run(15 * time.Minute)
			w.shutDown()
			w.restart()
		},
		"a time without entities": func(w *world, _ string) {
			w.jvms = nil
			for range 3 * 60 {
				w.now = w.now.Add(time.Minute)
				w.polling()
				w.pipeline.Observe(sample.Batch{}, w.now, nil)
				require.NoError(w.t, w.pipeline.Tasks.Drain(w.t.Context(), func(job *task.Task) error { return job.Err }))
			}
			w.shutDown()
			w.restart()
			w.start("next")
		},
		"a move to a replay": func(w *world, _ string) { w.pipeline = pipeline.NewReplay(w.settings, w.store) },
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			w := newWorld(t, 15*time.Second, storedIn(directory))
			w.start("pod")
			w.learn()
			w.shutDown()
			w.settings.Learning.Frozen = true // so that only the habit can excuse it
			w.restart()
			job := func() []verdict.Cause {
				w.run(2 * time.Hour)
				w.jvms[0].ExtraCPU = 0.5
				causes := w.run(20 * time.Minute).causes()
				w.jvms[0].ExtraCPU = 0
				w.run(time.Hour)
				return causes
			}
			require.Equal(t, []verdict.Cause{verdict.CPUSpin}, job())
			w.shutDown()
			interlude(w, directory)
			assert.Empty(t, job())
		})
	}
}

func TestHabitsGoWithAHandoverAndBack(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()
	w.shutDown()
	w.settings.Learning.Frozen = true
	w.restart()
	w.run(10 * time.Minute)
	first := w.pipeline
	job := func() []verdict.Cause {
		w.run(10 * time.Minute)
		j.ExtraCPU = 0.5
		causes := w.run(15 * time.Minute).causes()
		j.ExtraCPU = 0
		w.run(25 * time.Minute)
		return causes
	}

	w.restart()
	require.NotEmpty(t, job())
	w.shutDown()
	w.pipeline = first
	assert.Empty(t, job())
}

func TestARestartKeepsAPageAndTheClockOfWork(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()
	leak := w.grow(&j.Live, 500*mib, 2*time.Hour)
	require.True(t, w.run(115*time.Minute, leak).last().Urgent)
	w.shutDown()
	w.restart()
	after := w.run(5*time.Minute, leak)
	assert.Empty(t, after.where(func(r result.Entity) bool { return !r.Urgent }))

	w.shutDown()
	state, err := w.store.LoadState(t.Context(), shop)
	require.NoError(t, err)
	e := state.Entities[0]
	assert.InEpsilon(t, j.Load*e.Latest.Sub(e.Origin).Seconds(), e.Work, 0.05)
	assert.InEpsilon(t, j.Load, state.Habits.Load[1], 0.05)
}
