package pipeline_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
)

const (
	mib = fakejvm.MiB
	day = 24 * time.Hour
)

// world runs made-up JVMs against the real extractor and pipeline.
type world struct {
	t         *testing.T
	now       time.Time
	step      time.Duration
	jvms      []*fakejvm.JVM
	settings  config.Pipeline
	store     *modelstore.Store
	extractor *features.Extractor
	pipeline  *pipeline.Pipeline
	events    []result.Event
	tasks     []*task.Task
	// others, if set, adds samples of other kinds at each step.
	others func() []sample.Sample
}

func newWorld(t *testing.T, step time.Duration, options ...func(*world)) *world {
	t.Parallel()
	w := &world{t: t, now: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), step: step, settings: config.DefaultPipeline()}
	for _, option := range options {
		option(w)
	}
	w.restart()
	return w
}

func storedIn(directory string) func(*world) {
	return func(w *world) { w.store = modelstore.New(modelstore.Directory(directory)) }
}

// restart replaces Foreshock, not the JVMs.
func (w *world) restart() {
	w.extractor, w.pipeline, w.tasks = features.NewExtractor(config.Input{}), pipeline.New(w.settings, w.store), nil
}

func (w *world) start(instance string) *fakejvm.JVM {
	j := fakejvm.New("shop", instance, w.now)
	w.jvms = append(w.jvms, j)
	return j
}

func (w *world) stop(j *fakejvm.JVM) {
	w.jvms = slices.DeleteFunc(w.jvms, func(other *fakejvm.JVM) bool { return other == j })
}

// run advances the world, calling change before each step, and returns the results.
func (w *world) run(d time.Duration, change ...func()) (results timeline) {
	for end := w.now.Add(d); w.now.Before(end); {
		w.now = w.now.Add(w.step)
		for _, f := range change {
			f()
		}
		md := pmetric.NewMetrics()
		for _, j := range w.jvms {
			j.Read(md, w.now)
		}
		batch := w.extractor.Add(md, time.Time{})
		if w.others != nil {
			batch.Samples = append(slices.Clone(batch.Samples), w.others()...)
		}
		events, err := w.pipeline.Replay(w.t.Context(), batch, func(r *result.Entity) {
			kept := *r
			kept.Features, kept.Forecasts = slices.Clone(r.Features), slices.Clone(r.Forecasts)
			kept.Pressures = slices.Clone(r.Pressures)
			results = append(results, kept)
		}, func(job *task.Task) error {
			w.tasks = append(w.tasks, job)
			return nil
		})
		require.NoError(w.t, err)
		w.events = append(w.events, events...)
	}
	return results
}

// learn runs until the workload is scored, and a while longer, without a warning.
func (w *world) learn() {
	results := w.run(max(35*time.Minute, 550*w.step))
	require.Equal(w.t, result.Scoring, results.last().State)
	require.Empty(w.t, results.causes())
}

// grow adds to *knob evenly, so that it has gained total after d.
func (w *world) grow(knob *float64, total float64, d time.Duration) func() {
	return func() { *knob += total * float64(w.step) / float64(d) }
}

// shutDown saves as a pipeline does before it stops.
func (w *world) shutDown() {
	w.pipeline.Flush()
	for job := w.pipeline.Tasks.Next(); job != nil; job = w.pipeline.Tasks.Next() {
		job.Run(w.t.Context())
		require.NoError(w.t, job.Err)
		job.Finish()
	}
}

func (w *world) report() (entities []string, workloads []result.Workload) {
	snapshot := w.pipeline.Snapshot(w.now)
	for _, r := range snapshot.Entities {
		entities = append(entities, r.ID.Name)
	}
	return entities, snapshot.Workloads
}

type timeline []result.Entity

func (l timeline) last() result.Entity { return l[len(l)-1] }

func (l timeline) where(keep func(result.Entity) bool) timeline {
	return slices.DeleteFunc(slices.Clone(l), func(r result.Entity) bool { return !keep(r) })
}

func (l timeline) of(entity string) timeline {
	return l.where(func(r result.Entity) bool { return r.ID.Name == entity })
}

func (l timeline) in(state result.State) timeline {
	return l.where(func(r result.Entity) bool { return r.State == state })
}

func (l timeline) warned() timeline {
	return l.where(func(r result.Entity) bool { return r.Warning != verdict.None })
}

// causes lists the warnings in the order in which they were shown.
func (l timeline) causes() (causes []verdict.Cause) {
	for _, r := range l.warned() {
		causes = append(causes, r.Warning)
	}
	return slices.Compact(causes)
}

func (l timeline) peak() (score float32) {
	for _, r := range l {
		score = max(score, r.Score)
	}
	return score
}
