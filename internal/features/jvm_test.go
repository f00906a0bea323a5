package features_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func fullJVM(n float64) []reading {
	return []reading{
		cpu(100 + 5*n), gauge("jvm.cpu.recent_utilization", 0.1), level("jvm.cpu.count", 4),
		pool("used", "G1 Eden Space", 10), pool("used", "G1 Survivor Space", 2), pool("used", "G1 Old Gen", 50),
		pool("used", "Metaspace", 30), pool("used", "Compressed Class Space", 4),
		pool("used", "CodeHeap 'non-nmethods'", 1), pool("used", "CodeHeap 'profiled nmethods'", 6),
		pool("committed", "G1 Eden Space", 20), pool("committed", "G1 Old Gen", 60), pool("committed", "Metaspace", 32),
		pool("limit", "G1 Old Gen", 128), pool("limit", "Metaspace", 64),
		pool("used_after_last_gc", "G1 Old Gen", 40), pool("used_after_last_gc", "G1 Survivor Space", 2),
		level("jvm.buffer.memory.used", 7, "jvm.buffer.pool.name=direct"), level("jvm.buffer.memory.used", 99, "jvm.buffer.pool.name=mapped"),
		gc("G1 Young Generation", 1+n/2, uint64(10+20*n)),
		threads("runnable", 3), threads("waiting", 5), threads("timed_waiting", 1), threads("new", 1),
		level("jvm.class.count", 900), level("jvm.file_descriptor.count", 12), level("jvm.file_descriptor.limit", 1024),
		level("process.memory.usage", 200), gauge("k8s.container.cpu_limit", 0.4),
		timer("http.server.request.duration", 2*n, uint64(30*n), "http.route=/a"),
		timer("http.server.request.duration", n, uint64(10*n), "http.route=/b"),
	}
}

var fullValues = values{
	sample.CPU: 0.5, sample.CPUCount: 4, sample.CPULimit: 0.4,
	sample.HeapUsed: 62, sample.EdenUsed: 10, sample.SurvivorUsed: 2, sample.OldUsed: 50, sample.OldAfterGC: 40,
	sample.HeapCommitted: 80, sample.EdenCommitted: 20, sample.HeapLimit: 128, sample.OldLimit: 128,
	sample.NonHeapUsed: 41, sample.MetaspaceUsed: 30, sample.MetaspaceLimit: 64, sample.ClassSpaceUsed: 4, sample.CodeCacheUsed: 7,
	sample.DirectUsed: 7, sample.Classes: 900, sample.OpenFiles: 12, sample.OpenFilesLimit: 1024, sample.MemoryResident: 200,
	sample.GCTime: 0.05, sample.YoungGCRate: 2, sample.FullGCRate: 0, sample.MarkingRate: absent,
	sample.Threads: 10, sample.ThreadsRunnable: 3, sample.ThreadsWaiting: 5, sample.ThreadsBlocked: 0, sample.ThreadsDeadlocked: absent,
	sample.Requests: 4, sample.RequestTime: 0.3, sample.MemoryLimit: absent,
}

func TestEveryFeatureOfAJVM(t *testing.T) {
	f := newFeed(t)
	first := f.one(jvm(0, fullJVM(0)...))
	requireValues(t, values{sample.HeapUsed: 62, sample.CPU: 0.4, sample.GCTime: absent, sample.Requests: absent}, first)

	second := f.one(jvm(10, fullJVM(1)...))
	requireValues(t, fullValues, second)
	assert.Equal(t, topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: "shop"}, Kind: topology.JVM}, Name: "shop-1"}, second.Entity)
	assert.Equal(t, at(10), second.Time)
	assert.Equal(t, booted, second.Started)
	assert.Equal(t, 1, f.Stats().Entities, "a limit alone makes no container")
}

func translated(readings []reading) []reading {
	for i, r := range readings {
		switch {
		case r.name == "jvm.cpu.time":
			r.name += ".seconds.total"
		case strings.HasSuffix(r.name, ".duration"):
			r.name += ".seconds"
		case strings.Contains(r.name, ".memory."):
			r.name += ".bytes"
		}
		readings[i].name, readings[i].attrs = strings.ReplaceAll(r.name, ".", "_"), strings.ReplaceAll(r.attrs, ".", "_")
	}
	return readings
}

func TestPrometheusSpelling(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, translated(fullJVM(0))...))
	requireValues(t, fullValues, f.one(jvm(10, translated(fullJVM(1))...)))
}

func TestTwoSpellingsAreNotAddedUp(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, fullJVM(0)...), jvm(0, translated(fullJVM(0))...))
	requireValues(t, fullValues, f.one(jvm(10, fullJVM(1)...), jvm(10, translated(fullJVM(1))...)))
}

func TestUnitsAndUntypedTimers(t *testing.T) {
	round := func(n float64) []reading {
		nanos := cpu(n * 5e9)
		nanos.unit = "ns"
		return jvm(10*n, nanos,
			gauge("jvm.gc.duration_milliseconds_sum", 200*n, "jvm.gc.name=Copy"),
			gauge("jvm.gc.duration_milliseconds_count", 30*n, "jvm.gc.name=Copy"))
	}
	f := newFeed(t)
	f.one(round(1))
	requireValues(t, values{sample.CPU: 0.5, sample.GCTime: 0.02, sample.YoungGCRate: 3}, f.one(round(2)))
}

func TestPools(t *testing.T) {
	type size struct{ used, limit float64 }
	for name, test := range map[string]struct {
		pools map[string]size
		want  values
	}{
		"G1": {
			map[string]size{"G1 Eden Space": {1, -1}, "G1 Survivor Space": {2, -1}, "G1 Old Gen": {4, 100}, "Metaspace": {8, -1}},
			values{sample.HeapUsed: 7, sample.HeapLimit: 100, sample.MetaspaceLimit: absent},
		},
		"Parallel": {
			map[string]size{"PS Eden Space": {1, 30}, "PS Survivor Space": {2, 5}, "PS Old Gen": {4, 65}, "Code Cache": {8, 50}},
			values{sample.EdenUsed: 1, sample.SurvivorUsed: 2, sample.OldLimit: 65, sample.HeapLimit: 100, sample.CodeCacheUsed: 8},
		},
		"Serial": {
			map[string]size{"Eden Space": {1, 30}, "Survivor Space": {2, 5}, "Tenured Gen": {4, 65}},
			values{sample.OldUsed: 4, sample.HeapLimit: 100},
		},
		"CMS": {
			map[string]size{"Par Eden Space": {1, 30}, "Par Survivor Space": {2, 5}, "CMS Old Gen": {4, 65}},
			values{sample.OldUsed: 4, sample.HeapLimit: 100},
		},
		"ZGC": {
			map[string]size{"ZHeap": {4, 100}},
			values{sample.OldUsed: 4, sample.HeapUsed: 4, sample.HeapLimit: 100, sample.EdenUsed: absent},
		},
		"generational ZGC": {
			map[string]size{"ZGC Young Generation": {1, 100}, "ZGC Old Generation": {4, 100}},
			values{sample.EdenUsed: 1, sample.HeapUsed: 5, sample.HeapLimit: 100},
		},
		"generational Shenandoah": {
			map[string]size{"Shenandoah Young Gen": {1, 100}, "Shenandoah Old Gen": {4, 100}},
			values{sample.HeapUsed: 5, sample.HeapLimit: 100},
		},
		"OpenJ9": {
			map[string]size{"nursery-allocate": {1, 20}, "tenured-SOA": {4, 95}, "tenured-LOA": {2, 5}, "class storage": {8, -1}, "JIT data cache": {16, 50}},
			values{sample.OldUsed: 6, sample.HeapLimit: 100, sample.MetaspaceUsed: 8, sample.NonHeapUsed: 24},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var readings []reading
			for name, size := range test.pools {
				readings = append(readings, pool("used", name, size.used), pool("limit", name, size.limit))
			}
			requireValues(t, test.want, newFeed(t).one(jvm(0, readings...)))
		})
	}
}

func TestUnknownPoolCountsTowardsItsArea(t *testing.T) {
	got := newFeed(t).one(jvm(0, level("jvm.memory.used", 9, "jvm.memory.pool.name=Epsilon Heap,jvm.memory.type=heap")))
	requireValues(t, values{sample.HeapUsed: 9, sample.OldUsed: absent}, got)
}

func TestCollectors(t *testing.T) {
	for name, want := range map[string][4]float64{ // pause time; young, full and marking rates
		"G1 Young Generation": {0.1, 2, 0, absent},
		"G1 Old Generation":   {0.1, 0, 2, absent},
		"G1 Concurrent GC":    {0.1, 0, 0, 1},
		"PS MarkSweep":        {0.1, 0, 2, absent},
		"scavenge":            {0.1, 2, 0, absent},
		"ZGC Pauses":          {0.1, 0, 0, absent},
		"ZGC Cycles":          {0, 0, 2, absent},
		"ZGC Minor Cycles":    {0, 2, 0, absent},
		"ZGC Major Cycles":    {0, 0, 2, absent},
		"Shenandoah Cycles":   {0, 0, 2, absent},
		"Unheard Of":          {0.1, absent, absent, absent},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeed(t)
			f.one(jvm(0, gc(name, 1, 10)))
			requireValues(t,
				values{sample.GCTime: want[0], sample.YoungGCRate: want[1], sample.FullGCRate: want[2], sample.MarkingRate: want[3]},
				f.one(jvm(10, gc(name, 2, 30))))
		})
	}
}

func TestSeriesThatComeAndGo(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, gc("Copy", 1, 10), threads("runnable", 2), threads("blocked", 3)))
	got := f.one(jvm(10, gc("MarkSweepCompact", 3, 1), gc("Copy", 1, 10), threads("runnable", 5)))
	requireValues(t, values{sample.FullGCRate: 0.1, sample.GCTime: 0.3, sample.ThreadsBlocked: 0, sample.Threads: 5}, got)
}

func TestThreadsWithoutStates(t *testing.T) {
	got := newFeed(t).one(jvm(0, level("jvm.thread.count", 20)))
	requireValues(t, values{sample.Threads: 20, sample.ThreadsBlocked: absent}, got)
}

func TestUnreadableJVM(t *testing.T) {
	f := newFeed(t)
	got := f.one(jvm(0, gauge("foreshock.jvm.unreadable", 1, "reason=permission_denied")))
	assert.Equal(t, "permission_denied", got.Problem)
	assert.Equal(t, "starting", f.one(jvm(1, gauge("foreshock.jvm.unreadable", 1, "reason=starting"))).Problem)

	readable := f.one(jvm(2, heap(5)))
	assert.Empty(t, readable.Problem)
	assert.Equal(t, got.Entity, readable.Entity)
}

func TestWhatIsNoJVM(t *testing.T) {
	f := newFeed(t)
	for i := range 5 {
		require.Empty(t, f.add(jvm(float64(10*i),
			timer("http.server.request.duration", float64(i), uint64(i)), level("process.memory.usage", 5),
			gauge("foreshock.anomaly_score", 2, "entity=shop-1"), gauge("foreshock_feature_observed", 2, "feature=cpu"),
			counter("process_cpu_seconds_total", float64(i)), gauge("process_open_fds", 5), gauge("vm_count", 3),
			gauge("container_memory_working_set_bytes", 5, "id=/kubepods,pod=shop-1"))))
	}
	assert.Empty(t, f.Flush().Samples)
	assert.Zero(t, f.Stats().Entities)
	assert.EqualValues(t, 10, f.Stats().Unrelated)
}
