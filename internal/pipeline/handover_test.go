package pipeline_test

import (
	"context"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

// collector is one of several that share the world's store.
type collector struct {
	extractor *features.Extractor
	pipeline  *pipeline.Pipeline
}

// handOver routes the JVMs to another collector, or with the zero one to a new
// one. It returns the collector that had them.
func (w *world) handOver(to collector) collector {
	from := collector{w.extractor, w.pipeline}
	if w.extractor, w.pipeline = to.extractor, to.pipeline; to.pipeline == nil {
		w.restart()
	}
	return from
}

// faultyDisk fails the reads and writes of files with an ending, unless that is empty.
type faultyDisk struct {
	modelstore.Directory
	unreadable, unwritable string
}

func (d *faultyDisk) Get(ctx context.Context, name string) ([]byte, error) {
	if d.unreadable != "" && strings.HasSuffix(name, d.unreadable) {
		return nil, syscall.EIO
	}
	return d.Directory.Get(ctx, name)
}

func (d *faultyDisk) Set(ctx context.Context, name string, content []byte) error {
	if d.unwritable != "" && strings.HasSuffix(name, d.unwritable) {
		return syscall.ENOSPC
	}
	return d.Directory.Set(ctx, name, content)
}

func (d *faultyDisk) mount(w *world) {
	d.Directory = modelstore.Directory(w.t.TempDir())
	w.store = modelstore.New(d)
}

func (w *world) storedSet() *modelstore.TrainingSet {
	m, err := w.store.LoadTrainingSet(w.t.Context(), shop)
	require.NoError(w.t, err)
	require.NotNil(w.t, m)
	return m
}

// runWithoutTraining is run for a collector whose training waits for its budget.
func (w *world) runWithoutTraining(d time.Duration) {
	for range d / w.step {
		w.pipeline.Observe(w.extractor.Add(w.measure(), time.Time{}), w.now, nil)
		for job := w.pipeline.Tasks.NextLight(); job != nil; job = w.pipeline.Tasks.NextLight() {
			job.Run(w.t.Context())
			job.Finish()
		}
	}
}

func TestACollectorThatRegainsAWorkloadTakesUpTheNewerState(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()

	first := w.handOver(collector{})
	leak := w.grow(&j.Live, 500*mib, 2*time.Hour)
	before := w.run(time.Hour, leak).last()
	require.Equal(t, verdict.HeapLeak, before.Warning)
	secondsBefore, _ := before.Soonest()

	w.handOver(first)
	after := w.run(10*time.Minute, leak)[1:] // the first sample prompts the reading
	assert.Len(t, after.warned(), len(after))
	seconds, ok := after[1].Soonest()
	require.True(t, ok)
	assert.InEpsilon(t, secondsBefore, seconds, 0.1)
}

func TestAFormerOwnerDoesNotUndoTheWorkOfTheNext(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()), func(w *world) { w.settings.Replicas.SeesAll = true })
	j := w.start("pod")
	w.learn()
	w.run(20 * time.Minute)

	former := w.handOver(collector{})
	w.run(30 * time.Minute)
	j.Blocked = 20
	require.Equal(t, verdict.Deadlock, w.run(10*time.Minute).last().Warning)
	w.shutDown()
	episodes := len(w.storedSet().Episodes)

	w.handOver(former)
	w.shutDown()
	assert.Len(t, w.storedSet().Episodes, episodes)
	w.pipeline.Observe(sample.Batch{}, w.now, nil) // it forgets the pod, and keeps its group
	w.shutDown()
	assert.Len(t, w.storedSet().Episodes, episodes)
	demand, err := w.store.LoadDemand(t.Context(), shop.Workload)
	require.NoError(t, err)
	assert.WithinDuration(t, w.now, demand.State.Measured, 15*time.Minute)
	w.restart()
	assert.Equal(t, verdict.Deadlock, w.run(w.step).last().Warning)
}

func TestAFormerOwnerGivesUpAModelThatItCouldNotSave(t *testing.T) {
	disk := &faultyDisk{unwritable: modelstore.ModelSuffix}
	w := newWorld(t, 15*time.Second, disk.mount)
	w.start("pod")
	w.learn()
	former := w.handOver(collector{})
	w.runWithoutTraining(time.Hour)
	w.shutDown()
	episodes := len(w.storedSet().Episodes)

	disk.unwritable = ""
	w.handOver(former)
	w.shutDown()
	assert.Len(t, w.storedSet().Episodes, episodes)
	model, err := w.store.LoadModel(t.Context(), shop)
	require.NoError(t, err)
	assert.Nil(t, model)
}

func TestAModelThatIsTrainedAcrossAGapOutlivesAShutdown(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.runWithoutTraining(3 * time.Hour)
	training := w.pipeline.Tasks.Next()
	require.Equal(t, task.Train, training.Work)
	training.Run(t.Context())
	w.now = w.now.Add(5 * time.Minute)
	w.pipeline.Observe(w.extractor.Add(w.measure(), time.Time{}), w.now, nil)
	training.Finish()
	w.shutDown()

	w.restart()
	w.run(w.step)
	assert.NotNil(t, w.loaded())
}

func TestTwoOwnersAgreeOnAdviceAndLeaveAUsableStore(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()), func(w *world) { w.settings.Replicas.SeesAll = true })
	w.start("a").Load, w.start("b").Load = 300, 300
	other := w.handOver(collector{})
	alone := collector{features.NewExtractor(config.Input{}), pipeline.New(w.settings, nil)}
	for range 3 * time.Hour / w.step {
		md := w.measure()
		sharing := w.handOver(alone)
		w.deliver(md)
		w.handOver(sharing)
		for range 2 {
			w.deliver(md)
			w.polling()
			other = w.handOver(other)
		}
	}
	sharing := w.handOver(alone)
	_, want := w.report()
	require.Greater(t, want[0].Advice.Recommended, 2)
	w.handOver(sharing)
	for range 2 {
		_, workloads := w.report()
		assert.Equal(t, want, workloads)
		w.shutDown()
		other = w.handOver(other)
	}
	w.restart()
	assert.Equal(t, result.Scoring, w.run(window*w.step).last().State)
	assert.NoError(t, w.tasks[0].Err)
}

func TestACollectorThatSeesSomePodsDoesNotAdviseShrinking(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("a").Load = 10
	for _, desired := range []float64{0, 4} { // without and with the cluster's word
		for range time.Hour / w.step {
			md := w.measure()
			if desired > 0 {
				fakejvm.Deployment(md, w.now, "", "shop", desired)
			}
			w.deliver(md)
		}
		_, workloads := w.report()
		assert.EqualValues(t, desired, workloads[0].Advice.Recommended, workloads[0].Advice.Reason)
	}
}

func TestAWarningIsSavedWhileATrainingWaits(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.learn()
	w.runWithoutTraining(4 * time.Hour)
	require.Equal(t, 1, w.pipeline.Tasks.Len())
	j.Blocked = 20
	w.runWithoutTraining(10 * time.Minute)

	w.restart()
	assert.Equal(t, verdict.Deadlock, w.run(w.step).last().Warning)
}

func TestATrainingThatIsCutShortLosesNoSamples(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.learn()
	before := len(w.storedSet().Episodes)
	w.runWithoutTraining(4 * time.Hour)
	job := w.pipeline.Tasks.Next()
	require.Equal(t, task.Train, job.Work)
	job.Run(panicking{t.Context()})
	require.ErrorContains(t, job.Err, "panic")
	job.Finish()
	w.shutDown()
	assert.Greater(t, len(w.storedSet().Episodes), before+10)
}

// panicking cuts a training short in the rudest way.
type panicking struct{ context.Context }

func (panicking) Err() error { panic("in training") }

func TestAModelThatCouldNotBeSavedIsSavedOnceThereIsRoom(t *testing.T) {
	disk := &faultyDisk{unwritable: ".msgpack"}
	w := newWorld(t, 15*time.Second, disk.mount)
	w.start("pod")
	w.learn()

	disk.unwritable = ""
	w.run(2*time.Minute, w.polling)
	w.restart()
	assert.Equal(t, result.Scoring, w.run(window*w.step).last().State)
	assert.NotNil(t, w.loaded())
}

func TestATrainingSetThatCouldNotBeReadIsNotReplacedByLess(t *testing.T) {
	disk := &faultyDisk{}
	w := newWorld(t, 15*time.Second, disk.mount)
	w.start("pod")
	w.run(100 * time.Minute)
	w.shutDown()
	before := len(w.storedSet().Episodes)

	disk.unreadable = modelstore.TrainingSetSuffix
	w.restart()
	w.run(w.step)
	disk.unreadable = ""
	w.run(15*time.Minute, w.polling)
	w.shutDown()
	assert.Greater(t, len(w.storedSet().Episodes), before)
}

func TestAWorkloadThatFallsSilentIsSavedBeforeItIsForgotten(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.learn()
	before := len(w.storedSet().Episodes)
	w.run(time.Hour)
	w.jvms = nil
	w.run(5*time.Minute, w.polling)
	assert.Greater(t, len(w.storedSet().Episodes), before+10)
}

func TestAdviceThatHasYetToBeMetOutlivesAKill(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()), func(w *world) { w.settings.Replicas.SeesAll, w.settings.Learning.Frozen = true, true })
	j := w.start("pod")
	w.run(20 * time.Minute)
	j.Load = 900
	w.run(5 * time.Minute)
	_, before := w.report()
	require.Greater(t, before[0].Advice.Recommended, 2)

	j.Load = 100
	w.restart()
	w.run(time.Minute)
	_, after := w.report()
	assert.Equal(t, before[0].Advice.Recommended, after[0].Advice.Recommended)
}
