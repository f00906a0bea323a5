package signals_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// A feed gives a tracker the samples of a JVM that has just started.
type feed struct {
	*signals.Tracker
	sample sample.Sample
}

func newFeed(warmUp time.Duration) *feed {
	start := time.Unix(1e9, 0)
	s := sample.Sample{Entity: topology.Entity{Group: topology.Group{Kind: topology.JVM}}, Time: start, Started: start}
	return &feed{signals.NewTracker(&s, warmUp), s}
}

// repeat feeds a reading n times, and reports whether the last followed without a gap.
func (f *feed) repeat(n int, step time.Duration, r reading) (follows bool) {
	f.sample.Values = sample.NoValues()
	for feature, value := range r {
		f.sample.Values[feature] = value
	}
	for range n {
		f.sample.Time = f.sample.Time.Add(step)
		follows = f.Observe(&f.sample)
	}
	return follows
}

func TestSignalsOfEachKindAtAFineAndACoarseStep(t *testing.T) {
	absent := math.NaN()
	for name, c := range map[string]struct {
		reading reading
		signal  signals.Signal
		want    float64
	}{
		"latency":                  {reading{sample.Requests: 50, sample.RequestTime: 10}, signals.Latency, 0.2},
		"messages take no time":    {reading{sample.Requests: 550, sample.Messages: 500, sample.RequestTime: 10}, signals.Latency, 0.2},
		"latency of no requests":   {reading{sample.Requests: 0, sample.RequestTime: 0}, signals.Latency, absent},
		"latency of calls":         {reading{sample.Requests: 50, sample.Calls: 200, sample.CallTime: 10}, signals.CallLatency, 0.05},
		"errors":                   {reading{sample.Requests: 50, sample.Errors: 5}, signals.ErrorShare, 0.1},
		"errors of a rare request": {reading{sample.Requests: 0.01, sample.Errors: 0.01}, signals.ErrorShare, absent},
		"errors not counted":       {reading{sample.Requests: 50}, signals.ErrorShare, absent},
		"a share of the CPU":       {reading{sample.CPUShare: 0.4}, signals.CPU, 0.4},
		"the quota before cores":   {reading{sample.CPULimit: 2, sample.CPUCount: 64}, signals.CPUCapacity, 2},
		"deadlocked threads":       {reading{sample.ThreadsDeadlocked: 2}, signals.Blocked, 2},
		"committed metaspace":      {reading{sample.MetaspaceUsed: 50, sample.MetaspaceCommitted: 100}, signals.Metaspace, 100},
		"memory without cache":     {reading{sample.MemoryResident: 50, sample.MemoryWorkingSet: 100}, signals.Memory, 50},
		"held connections":         {reading{sample.ConnectionsUsed: 7}, signals.Connections, 7},
	} {
		for _, step := range []time.Duration{time.Second, time.Minute} {
			f := newFeed(0)
			f.repeat(40, step, c.reading)
			assert.InDelta(t, c.want, f.Now[c.signal], 1e-4, "%s at %s", name, step)
		}
	}
}

func TestLatencyIsWeighedByRequests(t *testing.T) {
	f := newFeed(0)
	for range 20 {
		f.repeat(1, time.Second, reading{sample.Requests: 99, sample.RequestTime: 0.99})
		f.repeat(1, time.Second, reading{sample.Requests: 1, sample.RequestTime: 1.01})
	}
	assert.InDelta(t, 0.02, f.Now[signals.Latency], 0.002)
}

func TestAWindowPassesOverABurstOnlyAtAFineStep(t *testing.T) {
	for step, want := range map[time.Duration]float32{time.Second: 1, time.Minute: 8} {
		f := newFeed(0)
		f.repeat(40, step, reading{sample.CPU: 1, sample.Threads: 1})
		f.repeat(1, step, reading{sample.CPU: 8, sample.Threads: 8})
		assert.InDelta(t, want, f.Now[signals.CPU], 0, step)
		assert.InDelta(t, 1, f.Now[signals.Threads], 0, "a stock must stay up, at %s", step)
	}
}

func TestAGapEmptiesTheWindowAndANewStepIsTakenUp(t *testing.T) {
	f, r := newFeed(0), reading{sample.CPU: 1}
	assert.True(t, f.repeat(40, time.Second, r))
	assert.True(t, f.Ready())
	assert.False(t, f.repeat(1, time.Minute, r))
	assert.False(t, f.Ready())
	assert.Equal(t, time.Second, f.Pace.Step())

	assert.True(t, f.repeat(2, time.Minute, r))
	assert.True(t, f.Ready())
	assert.Equal(t, time.Minute, f.Pace.Step())
}

func TestAWarmUpIsNeitherActivityNorTrend(t *testing.T) {
	f, r := newFeed(5*time.Minute), reading{sample.CPU: 4, sample.Threads: 50}
	f.repeat(4, time.Minute, r)
	assert.True(t, math.IsNaN(float64(f.Now[signals.CPU])))
	assert.Empty(t, f.Trend(signals.Threads).Points)
	f.repeat(4, time.Minute, r)
	assert.InDelta(t, 4, f.Now[signals.CPU], 0)
	assert.NotEmpty(t, f.Trend(signals.Threads).Points)
}

func TestWorkIsCountedByTheBestMeasureOfLoad(t *testing.T) {
	for load, r := range map[signals.Signal]reading{
		signals.Requests:   {sample.Requests: 10, sample.Allocation: 500, sample.CPU: 2},
		signals.Allocation: {sample.Requests: 0, sample.Allocation: 10, sample.CPU: 2},
		signals.CPU:        {sample.CPU: 10},
	} {
		f := newFeed(0)
		f.repeat(11, time.Minute, r)
		f.repeat(10, time.Minute, reading{sample.Requests: 0, sample.Allocation: 0, sample.CPU: 0})
		assert.Equal(t, load, f.LoadSignal())
		assert.InDelta(t, 6000, f.Present(signals.Threads).Work, 1, load.String())
	}
}

func TestAnotherTrackerGoesOnWithTheTrendsAndBothClocks(t *testing.T) {
	f, r := newFeed(0), reading{sample.Requests: 10, sample.Threads: 50, sample.OldUsed: 300, sample.FullGCRate: 1}
	f.repeat(30, time.Minute, r)
	state := f.State()

	r[sample.FullGCRate] = 0
	other := &feed{signals.NewTracker(&f.sample, 0), f.sample}
	other.repeat(1, 10*time.Minute, r)
	other.Resume(&state)
	assert.Equal(t, state.Trends, other.State().Trends)
	other.repeat(2, time.Minute, r)
	f.repeat(12, time.Minute, r)
	want, got := f.Present(signals.LiveSet), other.Present(signals.LiveSet)
	assert.InDelta(t, want.At, got.At, 0)
	assert.InEpsilon(t, want.Work, got.Work, 0.03)
	assert.InDelta(t, 300, got.Value, 0)
}
