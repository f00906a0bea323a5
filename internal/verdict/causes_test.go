package verdict_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

var (
	heapLeak  = grows(sample.OldUsed, 300*mb, 2*mb, 990*mb)
	fileLeak  = grows(sample.OpenFiles, 200, 10, 4000)
	poolLeak  = grows(sample.ConnectionsUsed, 3, 0.15, 50)
	spin      = steady(features{sample.CPU: 3})
	slowCalls = steady(features{sample.CallTime: 100, sample.RequestTime: 103})
	failures  = steady(features{sample.Errors: 40})
)

var faultCases = []struct {
	name   string
	cause  verdict.Cause
	kind   topology.Kind // a JVM unless given
	script script
	within time.Duration // it is named; it goes on for half as long again
	urgent bool          // by then
	danger bool          // it is found with no model too
	odd    bool          // or by its peers alone
}{
	{name: "the live set grows", cause: verdict.HeapLeak, script: heapLeak, within: 150 * time.Minute},
	{name: "the heap is about to run out", cause: verdict.HeapLeak, script: grows(sample.OldUsed, 300*mb, 15*mb, 990*mb), within: 35 * time.Minute, urgent: true},
	{name: "metaspace grows", cause: verdict.ClassLeak, script: grows(sample.MetaspaceUsed, 100*mb, mb/2, 300*mb), within: 150 * time.Minute},
	{name: "direct buffers grow", cause: verdict.NativeLeak, script: grows(sample.DirectUsed, 20*mb, 2*mb, 1000*mb), within: 150 * time.Minute},
	{name: "resident memory grows", cause: verdict.NativeLeak, script: grows(sample.MemoryResident, 1300*mb, 4*mb, 3000*mb), within: 160 * time.Minute},
	{name: "a container grows", cause: verdict.MemoryLeak, kind: topology.Container, script: grows(sample.MemoryResident, 500*mb, 3*mb, 2000*mb), within: 4 * time.Hour},
	{name: "a container is full", cause: verdict.MemoryLimit, kind: topology.Container, script: steady(features{sample.MemoryResident: 1990 * mb}), within: 10 * time.Minute, danger: true},
	{name: "the heap stays full", cause: verdict.GCPressure, script: steady(features{sample.OldUsed: 965 * mb}), within: 10 * time.Minute, danger: true},
	{name: "the collector thrashes", cause: verdict.GCPressure, script: steady(features{sample.GCTime: 0.7}), within: 20 * time.Minute, urgent: true, danger: true},
	{name: "no room for code", cause: verdict.CodeCacheFull, script: steady(features{sample.CodeCacheUsed: 239 * mb}), within: 10 * time.Minute, danger: true},
	{name: "open files grow", cause: verdict.FileLeak, script: fileLeak, within: time.Hour},
	{name: "threads grow", cause: verdict.ThreadLeak, script: grows(sample.Threads, 60, 1, 1000), within: 90 * time.Minute},
	{name: "the JVM reports it", cause: verdict.Deadlock, script: steady(features{sample.ThreadsDeadlocked: 2}), within: 3 * time.Minute, urgent: true, danger: true},
	{name: "threads stay blocked", cause: verdict.Deadlock, script: steady(features{sample.ThreadsBlocked: 30}), within: 10 * time.Minute, urgent: true},
	{name: "workers wait for ever", cause: verdict.Deadlock, script: steady(features{sample.WorkersBusy: 80, sample.ThreadsWaiting: 95}), within: 10 * time.Minute, urgent: true},
	{name: "connections leak", cause: verdict.PoolExhaustion, script: poolLeak, within: 2 * time.Hour},
	{
		name: "no connection is left", cause: verdict.PoolExhaustion, within: 6 * time.Minute, urgent: true, danger: true,
		script: steady(features{sample.ConnectionsUsed: 50, sample.ConnectionsWaiting: 120}),
	},
	{
		name: "no worker is left", cause: verdict.PoolExhaustion, within: 10 * time.Minute, urgent: true,
		script: steady(features{sample.WorkersBusy: 16, sample.WorkersLimit: 16, sample.RequestTime: 16, sample.Requests: 130}),
	},
	{name: "calls are slow", cause: verdict.SlowDependency, script: slowCalls, within: 10 * time.Minute, urgent: true},
	{name: "requests wait", cause: verdict.SlowDependency, script: steady(features{sample.RequestTime: 100}), within: 10 * time.Minute, urgent: true},
	{name: "sockets pile up unserved", cause: verdict.Stalled, script: steady(features{sample.Requests: 0, sample.OpenFiles: 900}), within: 10 * time.Minute, urgent: true},
	{name: "workers finish nothing", cause: verdict.Stalled, script: steady(features{sample.Requests: 2, sample.WorkersBusy: 150}), within: 10 * time.Minute, urgent: true},
	{name: "requests fail", cause: verdict.Errors, script: failures, within: 20 * time.Minute, urgent: true, odd: true},
	{name: "threads spin", cause: verdict.CPUSpin, script: spin, within: 20 * time.Minute, odd: true},
	{name: "requests burn CPU", cause: verdict.Slowdown, script: steady(features{sample.CPU: 4, sample.RequestTime: 8}), within: 20 * time.Minute, odd: true},
	{name: "a container is throttled", cause: verdict.CPUSaturation, kind: topology.Container, script: steady(features{sample.CPU: 4}), within: 20 * time.Minute, odd: true},
	{
		name: "restarts", cause: verdict.CrashLoop, within: 15 * time.Minute, urgent: true, danger: true,
		script: func(m float64) features { return features{sample.Restarts: math.Floor(m / 3)} },
	},
	{
		name: "threads of no known state pile up", cause: verdict.Unknown, within: 10 * time.Minute,
		script: func(m float64) features {
			return features{sample.Threads: 60 + 20*min(m, 5), sample.ThreadsBlocked: math.NaN(), sample.ThreadsDeadlocked: math.NaN()}
		},
	},
}

func TestEveryCauseHasACase(t *testing.T) {
	covered := map[verdict.Cause]bool{}
	for _, c := range faultCases {
		covered[c.cause] = true
	}
	for _, d := range verdict.Causes() {
		assert.True(t, covered[d.Cause], "add %s to faultCases", d.Cause)
	}
}

func TestAFaultIsNamedWhileItLastsAndIsNotLearned(t *testing.T) {
	for _, c := range faultCases {
		for _, step := range []time.Duration{15 * time.Second, time.Minute} {
			t.Run(fmt.Sprintf("%s/%s/%s", c.cause, c.name, step), func(t *testing.T) {
				p := settled(cmp.Or(c.kind, topology.JVM), step)
				began := p.now
				h := p.run(c.within*3/2, c.script)
				require.Equal(t, []verdict.Cause{c.cause}, h.warnings())

				first := slices.IndexFunc(h, func(v verdict.Verdict) bool { return v.Warning != verdict.None })
				named := time.Duration(first) * step
				assert.Less(t, named, c.within)
				assert.WithinRange(t, h[first].Onset, began.Add(-time.Hour), began.Add(named+step), "what came since is to be unlearned")
				assert.False(t, slices.ContainsFunc(h[first:], func(v verdict.Verdict) bool { return v.Healthy }), "it is learned")
				assert.Equal(t, c.urgent, h.last().Urgent)
				assert.LessOrEqual(t, h.pages(), 1)

				after := p.run(30*time.Minute, healthy)
				assert.Equal(t, verdict.None, after.last().Warning)
				assert.False(t, after.last().Urgent)
				assert.True(t, after.last().Healthy)
			})
		}
	}
}

func TestDangersAndOddReplicasAreFoundWithNoModel(t *testing.T) {
	for _, c := range faultCases {
		if !c.danger && !c.odd {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			p := &process{kind: cmp.Or(c.kind, topology.JVM), step: 30 * time.Second, noModel: true, hasPeers: c.odd, now: time.Unix(1e9, 0)}
			p.restart()
			p.started = p.now.Add(-24 * time.Hour) // Foreshock is installed beside it
			p.tracker = signals.NewTracker(p.sample(), warmUp)
			if c.odd {
				p.run(5*time.Minute, healthy)
			}
			h := p.run(c.within, c.script)
			assert.Equal(t, []verdict.Cause{c.cause}, h.warnings())
			assert.False(t, h.last().Healthy)
		})
	}
}
