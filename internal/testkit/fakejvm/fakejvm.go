// Package fakejvm is a small physical model of a JVM under load, for tests
// that need days of metrics in a second. Tests turn its knobs between readings.
package fakejvm

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// MiB is a mebibyte.
const MiB = 1 << 20

// JVM has a generational heap whose old generation is collected when it is full.
type JVM struct {
	Workload, Instance string
	Namespace          string // if set, the instance is a pod in it
	Cluster            string

	Load           float64 // requests a second, before noise
	CPUPerRequest  float64 // seconds
	ExtraCPU       float64 // cores spent beside the requests
	CPULimit       float64
	Heap           float64 // bytes; a quarter is eden
	Live           float64 // bytes that survive a full collection
	Promotion      float64 // the share of allocated bytes that dies in the old generation
	Threads        float64
	Blocked        float64 // further threads
	Metaspace      float64
	MetaspaceLimit float64 // zero for none
	Direct         float64
	OpenFiles      float64
	Native         float64 // resident bytes beside the pools
	MemoryLimit    float64 // the container's, zero for none
	Verbose        bool    // also report the minor pools and states, and so 40 points

	rng          *rand.Rand
	started, now time.Time
	counters
}

// counters is what a restart sets back to zero.
type counters struct {
	cpu, requests, requestTime float64
	eden, garbage, afterGC     float64
	young, full                float64
	touched                    float64 // the most heap ever in use, which stays resident
}

// New returns a healthy JVM that started at the given time.
func New(workload, instance string, started time.Time) *JVM {
	seed := fnv.New64a()
	seed.Write([]byte(instance))
	return &JVM{
		Workload: workload, Instance: instance,
		Load: 100, CPUPerRequest: 0.003, CPULimit: 1, Heap: 1024 * MiB, Live: 200 * MiB, Promotion: 0.1,
		Threads: 40, Metaspace: 80 * MiB, Direct: 10 * MiB, OpenFiles: 120, Native: 100 * MiB,
		rng: rand.New(rand.NewPCG(seed.Sum64(), 0)), started: started, now: started,
	}
}

// Restart replaces the process, keeping the knobs.
func (j *JVM) Restart() { j.started, j.counters = j.now, counters{} }

func (j *JVM) resident() float64 { return j.touched + j.Metaspace + j.Direct + j.Native }

// OldLimit is the size of the old generation.
func (j *JVM) OldLimit() float64 { return j.Heap * 3 / 4 }

// Read runs the JVM up to at and appends its metrics to md.
func (j *JVM) Read(md pmetric.Metrics, at time.Time) {
	j.run(at.Sub(j.now).Seconds())
	j.now = at
	resource := md.ResourceMetrics().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", j.Workload)
	resource.Resource().Attributes().PutStr("service.instance.id", j.Instance)
	if j.Cluster != "" {
		resource.Resource().Attributes().PutStr("k8s.cluster.name", j.Cluster)
	}
	if j.Namespace != "" {
		resource.Resource().Attributes().PutStr("k8s.namespace.name", j.Namespace)
		resource.Resource().Attributes().PutStr("k8s.pod.name", j.Instance)
	}
	w := writer{resource.ScopeMetrics().AppendEmpty().Metrics(), pcommon.NewTimestampFromTime(j.started), pcommon.NewTimestampFromTime(at)}

	pool := func(metric, name, kind string, bytes float64) {
		if bytes > 0 {
			w.sum(metric, "By", false, bytes, "jvm.memory.pool.name", name, "jvm.memory.type", kind)
		}
	}
	pool("jvm.memory.used", "PS Eden Space", "heap", j.eden+1)
	pool("jvm.memory.used", "PS Old Gen", "heap", j.Live+j.garbage)
	pool("jvm.memory.used", "Metaspace", "non_heap", j.Metaspace)
	for _, metric := range []string{"jvm.memory.limit", "jvm.memory.committed"} {
		pool(metric, "PS Eden Space", "heap", j.Heap/4)
		pool(metric, "PS Old Gen", "heap", j.OldLimit())
	}
	pool("jvm.memory.limit", "Metaspace", "non_heap", j.MetaspaceLimit)
	pool("jvm.memory.used_after_last_gc", "PS Old Gen", "heap", j.afterGC)
	w.histogram("jvm.gc.duration", j.young, 0.01*j.young, "jvm.gc.name", "PS Scavenge")
	w.histogram("jvm.gc.duration", j.full, 0.1*j.full, "jvm.gc.name", "PS MarkSweep")
	w.histogram("http.server.request.duration", j.requests, j.requestTime)
	w.sum("jvm.cpu.time", "s", true, j.cpu)
	w.sum("jvm.thread.count", "{thread}", false, math.Round(j.Threads), "jvm.thread.state", "timed_waiting")
	w.sum("jvm.thread.count", "{thread}", false, math.Round(j.Blocked), "jvm.thread.state", "blocked")
	w.sum("jvm.buffer.memory.used", "By", false, j.Direct, "jvm.buffer.pool.name", "direct")
	w.sum("jvm.file_descriptor.count", "{file_descriptor}", false, math.Round(j.OpenFiles))
	w.sum("jvm.file_descriptor.limit", "{file_descriptor}", false, 4096)
	w.sum("process.memory.usage", "By", false, j.resident())
	w.sum("k8s.container.cpu_limit", "{cpu}", false, j.CPULimit)
	if j.Verbose {
		for _, name := range []string{"Compressed Class Space", "CodeHeap 'non-nmethods'", "CodeHeap 'profiled nmethods'", "CodeHeap 'non-profiled nmethods'"} {
			for _, metric := range []string{"jvm.memory.used", "jvm.memory.committed"} {
				pool(metric, name, "non_heap", 8*MiB)
			}
			pool("jvm.memory.limit", name, "non_heap", 120*MiB)
		}
		for _, metric := range []string{"jvm.memory.used", "jvm.memory.committed", "jvm.memory.limit", "jvm.memory.used_after_last_gc"} {
			pool(metric, "PS Survivor Space", "heap", MiB)
		}
		for _, state := range []string{"runnable", "waiting"} {
			w.sum("jvm.thread.count", "{thread}", false, 4, "jvm.thread.state", state)
		}
		w.sum("jvm.class.count", "{class}", false, 12_000)
		w.sum("jvm.class.loaded", "{class}", true, 12_000)
		w.sum("jvm.cpu.count", "{cpu}", false, 1)
		if j.afterGC == 0 {
			w.sum("jvm.class.unloaded", "{class}", true, 0) // in the place of the old pool's figure
		}
	}
	if j.MemoryLimit > 0 {
		w.sum("k8s.container.memory_limit", "By", false, j.MemoryLimit)
	}
}

func (j *JVM) run(seconds float64) {
	const idleCPU, bytesPerRequest, noise = 0.01, 400 << 10, 0.05
	jitter := func() float64 { return max(0, 1+noise*j.rng.NormFloat64()) }
	requests := j.Load * seconds * jitter()
	work := requests * j.CPUPerRequest * jitter()
	j.requests, j.requestTime = j.requests+requests, j.requestTime+1.5*work
	j.cpu += work + (idleCPU+j.ExtraCPU)*seconds

	j.eden += requests * bytesPerRequest
	for ; j.eden > j.Heap/4; j.eden -= j.Heap / 4 {
		j.young, j.garbage = j.young+1, j.garbage+j.Promotion*j.Heap/4
		j.touched = max(j.touched, j.Heap/4+min(j.Live+j.garbage, j.OldLimit()))
		if j.Live+j.garbage > j.OldLimit() {
			j.full, j.garbage, j.afterGC = j.full+1, 0, j.Live*(1+(jitter()-1)/5)
		}
	}
}
