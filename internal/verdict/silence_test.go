package verdict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

func TestOneBadSampleBeforeAShutdownIsNoStall(t *testing.T) {
	p := settledJVM()
	p.run(p.step, failures)
	assert.Equal(t, verdict.None, p.judge.Unanswered(p.now.Add(5*time.Minute)).Warning)
}

func TestSilenceWakesSomeoneOnlyIfALeakHasLeftNoRoom(t *testing.T) {
	for lasts, wantsPage := range map[time.Duration]bool{10 * time.Hour: false, 19 * time.Hour: true} {
		p := settledJVM()
		last := p.run(lasts, grows(sample.OldUsed, 300*mb, mb/2, 990*mb)).last()
		assert.Equal(t, verdict.HeapLeak, last.Warning)
		assert.False(t, last.Urgent)
		assert.Equal(t, wantsPage, p.judge.Unanswered(p.now.Add(5*time.Minute)).Urgent)
	}
}

func TestALeakThatHasEndedDoesNotExcuseAStall(t *testing.T) {
	p := settledJVM()
	p.run(time.Hour, fileLeak)
	p.run(time.Hour, healthy)
	p.run(2*time.Minute, failures)
	last := p.judge.Unanswered(p.now.Add(5 * time.Minute))
	assert.Equal(t, verdict.Stalled, last.Warning)
	assert.True(t, last.Urgent)
}

func TestALeakWithRoomDoesNotExcuseAStall(t *testing.T) {
	p := settledJVM()
	p.run(2*time.Hour, fileLeak)
	p.run(3*time.Minute, steady(features{sample.OpenFiles: 1400, sample.Errors: 40}))
	assert.True(t, p.judge.Unanswered(p.now.Add(5*time.Minute)).Urgent)
}

func TestAStallThatEndsIsNotGivenAnotherCause(t *testing.T) {
	p := settled(topology.JVM, 15*time.Second)
	p.run(3*time.Minute, steady(features{sample.CallTime: 100, sample.RequestTime: 103, sample.ConnectionsUsed: 50, sample.ConnectionsWaiting: 60}))
	assert.Equal(t, verdict.Stalled, p.judge.Unanswered(p.now).Warning)
	assert.NotContains(t, p.run(10*time.Minute, healthy).warnings(), verdict.CrashLoop)
}
