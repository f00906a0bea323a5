package pipeline_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
)

// replace ends a JVM, and after a pause starts one with a new random ID.
func (w *world) replace(j *fakejvm.JVM, pause, life time.Duration) (*fakejvm.JVM, timeline) {
	w.stop(j)
	w.run(pause)
	w.now = w.now.Add(7 * time.Second)
	j = w.start(fmt.Sprint("id-", w.now.Unix()))
	return j, w.run(life)
}

func TestACrashLoopIsSeenThoughEachProcessHasANewID(t *testing.T) {
	for _, step := range []time.Duration{time.Second, 15 * time.Second, time.Minute} {
		t.Run(step.String(), func(t *testing.T) {
			w := newWorld(t, step)
			w.start("peer")
			j := w.start("first")
			w.run(20 * time.Minute)
			j, results := w.replace(j, step, 20*time.Minute)
			require.Empty(t, results.causes(), "one restart is no loop")
			for range 3 {
				j, results = w.replace(j, step, 2*step)
			}
			assert.Equal(t, []verdict.Cause{verdict.CrashLoop}, results.of(j.Instance).causes())
			assert.Empty(t, results.of("peer").causes())
			assert.Equal(t, verdict.None, w.run(11*time.Minute).last().Warning)
		})
	}
}

func TestARollingReplacementIsNoCrashLoop(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	var old []*fakejvm.JVM
	for i := range 8 {
		old = append(old, w.start(fmt.Sprint("old-", i)))
	}
	w.run(20 * time.Minute)
	for _, j := range old {
		_, results := w.replace(j, 30*time.Second, time.Minute)
		require.Empty(t, results.causes())
	}
}

func TestAJobThatRunsEveryFewMinutesIsNoCrashLoop(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	j := w.start("first")
	w.run(time.Minute)
	for run := range 20 {
		life := time.Minute
		if run == 10 {
			life = 20 * time.Minute // as long as a service must live
		}
		var results timeline
		j, results = w.replace(j, time.Minute, life)
		require.Empty(t, results.causes())
	}
}

func TestAScheduledJobIsNoCrashLoopThoughItsFirstRunWasLong(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	for run, life := range append([]time.Duration{19 * time.Minute}, slices.Repeat([]time.Duration{time.Minute}, 20)...) {
		j := w.start(fmt.Sprint("run-", run))
		require.Empty(t, w.run(life).causes())
		w.stop(j)
		w.run(time.Minute)
	}
}

func TestACrashLoopIsSeenThoughEachProcessIsSlowToReport(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	j, results := w.start("first"), w.run(20*time.Minute)
	for run := range 3 {
		w.stop(j)
		j = fakejvm.New("shop", fmt.Sprint("run-", run), w.now.Add(5*time.Second))
		w.run(105 * time.Second)
		w.jvms = append(w.jvms, j)
		results = w.run(45 * time.Second)
	}
	assert.Equal(t, []verdict.Cause{verdict.CrashLoop}, results.causes())
}

func TestAJVMThatIsDownKeepsItsWarning(t *testing.T) {
	w := newWorld(t, 15*time.Second, func(w *world) { w.settings.Replicas.SeesAll = true })
	w.start("b")
	j := w.start("a")
	w.learn()
	before := w.run(20*time.Minute, w.grow(&j.OpenFiles, 3000, 20*time.Minute)).of("a").last()
	require.Equal(t, verdict.FileLeak, before.Warning)

	w.stop(j)
	w.others = func() []sample.Sample {
		s := sample.Sample{Entity: before.ID, Time: w.now, Values: sample.NoValues()}
		s.Values[sample.Up] = 0
		return []sample.Sample{s}
	}
	down := w.run(30 * time.Minute).of("a").last()
	assert.Equal(t, result.Down, down.State)
	assert.Equal(t, verdict.FileLeak, down.Warning)
	_, workloads := w.report()
	assert.Equal(t, 1, workloads[0].Advice.Current, "it serves nobody")
}
