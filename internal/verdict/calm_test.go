package verdict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

func TestABlipIsNoPageAtAnyStep(t *testing.T) {
	for _, step := range []time.Duration{time.Second, 5 * time.Second} {
		assert.Zero(t, settled(topology.JVM, step).run(10*time.Minute, until(1.5, slowCalls)).pages(), step)
	}
}

func TestAReplicaThatWasAlwaysUnlikeItsPeerIsLeftAlone(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.hasPeers = true
	last := p.run(72*time.Hour, steady(features{sample.RequestTime: 40})).last()
	assert.Equal(t, verdict.None, last.Warning)
	assert.False(t, last.Urgent)
}

func TestACostlierReleaseMayBeDeployedAtNight(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.run(time.Hour, steady(features{sample.Requests: 3, sample.CPU: 0.06}))
	assert.Equal(t, verdict.None, p.run(48*time.Hour, steady(features{sample.CPU: 2})).last().Warning)
}

func TestAStartBeforeTheFirstRequestIsNoStall(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.run(time.Minute, steady(features{sample.Requests: math.NaN(), sample.Allocation: 100 * mb}))
	assert.Empty(t, p.run(6*time.Hour, steady(features{sample.Threads: 90})).warnings())
}

func TestAWorkerThatIsBusyBesideAnIdleOneBecomesAHabit(t *testing.T) {
	p, job := settled(topology.Container, time.Minute), until(40, steady(features{sample.CPU: 4}))
	p.hasPeers = true
	p.run(3*time.Hour, job)
	assert.Empty(t, p.run(3*time.Hour, job).warnings())
}

func TestAYoungProcessDoesNotTakeAnOutageForItsNormal(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.run(5*time.Minute, steady(features{sample.Requests: 20}))
	assert.Equal(t, []verdict.Cause{verdict.SlowDependency}, p.run(20*time.Minute, slowCalls).warnings())
}

func TestMemoryThatABusyContainerFillsIsNoPage(t *testing.T) {
	h := settled(topology.Container, time.Minute).run(time.Hour, func(m float64) features {
		return features{sample.CPU: 3, sample.MemoryResident: min(500+50*m, 1980) * mb}
	})
	assert.Equal(t, []verdict.Cause{verdict.MemoryLimit}, h.warnings())
	assert.Zero(t, h.pages())
}

func TestASpinIsNotExcusedByLoadThatRisesAfterIt(t *testing.T) {
	p := settledJVM()
	p.restart()
	p.run(2*time.Hour, healthy)
	p.run(5*time.Minute, steady(features{sample.CPU: 4}))
	assert.Equal(t, verdict.CPUSpin, p.run(time.Hour, steady(features{sample.CPU: 4.3, sample.Requests: 130})).last().Warning)
}

func TestABlipIsNoPageUnderAnOlderWarning(t *testing.T) {
	p := settled(topology.JVM, 5*time.Second)
	p.run(2*time.Hour, fileLeak)
	assert.Zero(t, p.run(150*time.Second, steady(features{sample.OpenFiles: 1400, sample.ThreadsBlocked: 30})).pages())
}
