package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
)

// changes lists the events so far, each as the cause before and after.
func (w *world) changes() (changes [][2]verdict.Cause) {
	for _, e := range w.events {
		changes = append(changes, [2]verdict.Cause{e.From, e.To})
	}
	return changes
}

func TestAWarningIsAnEventWhenItBeginsChangesAndEnds(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	j := w.start("pod")
	w.learn()

	j.ExtraCPU = 0.4
	warned := w.run(10 * time.Minute).warned()
	require.NotEmpty(t, warned)
	first := warned[0]
	j.Blocked = 20
	w.run(5 * time.Minute)
	j.Blocked, j.ExtraCPU = 0, 0
	w.run(20 * time.Minute)

	require.Equal(t, [][2]verdict.Cause{{verdict.None, verdict.CPUSpin}, {verdict.CPUSpin, verdict.Deadlock}, {verdict.Deadlock, verdict.None}}, w.changes())
	assert.Equal(t, first.ID, w.events[0].Entity)
	assert.Equal(t, first.Time, w.events[0].Time)
}

// shutDownDuringADeadlock returns a world in which Foreshock has stopped while it warned of one of two pods.
func shutDownDuringADeadlock(t *testing.T) (*world, *fakejvm.JVM) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	j := w.start("pod")
	w.start("other")
	w.learn()
	j.Blocked = 20
	w.run(5 * time.Minute)
	w.shutDown()
	return w, j
}

func TestAWarningEndsWhenItsEntityIsForgottenAndNotWhenForeshockRestarts(t *testing.T) {
	w, j := shutDownDuringADeadlock(t)
	w.restart()
	w.run(5 * time.Minute)
	require.Equal(t, [][2]verdict.Cause{{verdict.None, verdict.Deadlock}}, w.changes())

	w.stop(j)
	w.run(25 * time.Minute)
	assert.Equal(t, [][2]verdict.Cause{{verdict.None, verdict.Deadlock}, {verdict.Deadlock, verdict.None}}, w.changes())
}

func TestAWarningEndsWithAProcessThatWentWhileForeshockWasDown(t *testing.T) {
	for name, meanwhile := range map[string]func(*world, *fakejvm.JVM){
		"restarted": func(w *world, j *fakejvm.JVM) { w.stop(j); w.start("pod") },
		"deleted":   (*world).stop,
	} {
		t.Run(name, func(t *testing.T) {
			w, j := shutDownDuringADeadlock(t)
			w.now = w.now.Add(time.Minute)
			meanwhile(w, j)
			w.restart()
			w.run(70 * time.Minute)
			assert.Equal(t, [][2]verdict.Cause{{verdict.None, verdict.Deadlock}, {verdict.Deadlock, verdict.None}}, w.changes())
		})
	}
}

func TestReadingResultsChangesNothing(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	w.start("pod")
	w.learn()
	before := w.pipeline.Snapshot(w.now)
	require.Len(t, before.Entities, 1)

	// By then the pod would be due to be polled for, saved and forgotten.
	for _, later := range []time.Duration{time.Minute, 5 * time.Minute, day} {
		w.pipeline.Snapshot(w.now.Add(later))
	}
	assert.Zero(t, w.pipeline.Tasks.Len())
	assert.Equal(t, before, w.pipeline.Snapshot(w.now))
}
