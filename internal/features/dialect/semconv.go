package dialect

import (
	"slices"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// semconvJVM is the OpenTelemetry Java agent, the JMX scraper, foreshock_jvm,
// and Micrometer under OpenTelemetry's names.
var semconvJVM = Dialect{Kind: topology.JVM, rules: slices.Concat(agentLoad, []Rule{
	{name: "jvm.cpu.time", unit: seconds, Form: Counter, terms: into(sample.CPU)},
	{name: "jvm.cpu.recent_utilization", unit: ratio, terms: into(cpuShare)},
	{name: "jvm.cpu.count", Form: Nonzero, terms: into(sample.CPUCount)},

	{name: "jvm.memory.used", unit: bytes, by: semconvPools(pool.used)},
	{name: "jvm.memory.committed", unit: bytes, by: semconvPools(pool.committed)},
	{name: "jvm.memory.limit", unit: bytes, Form: Nonzero, by: semconvPools(pool.limit)},
	{name: "jvm.memory.used_after_last_gc", unit: bytes, Form: Nonzero, by: semconvPools(pool.afterGC)},
	{name: "jvm.buffer.memory.used", unit: bytes, by: direct("jvm.buffer.pool.name")},
	{name: "jvm.buffer.memory.usage", unit: bytes, by: direct("jvm.buffer.pool.name")},
	{name: "foreshock.jvm.direct.limit", unit: bytes, Form: Nonzero, terms: into(sample.DirectLimit)},
	{name: "jvm.class.count", unit: things, terms: into(sample.Classes)},

	{name: "jvm.gc.duration", unit: seconds, Form: Timer, Sporadic: true, by: notified("jvm.gc.name", "jvm.gc.action", "jvm.gc.cause"), terms: pauses},
	{name: "jvm.thread.count", unit: things, Sporadic: true, by: by("jvm.thread.state", threadStates), terms: into(sample.Threads)},
	{name: "jvm.file_descriptor.count", terms: into(sample.OpenFiles)},
	{name: "jvm.file_descriptor.limit", Form: Nonzero, terms: into(sample.OpenFilesLimit)},

	{name: "process.memory.usage", unit: bytes, Auxiliary: true, terms: into(sample.MemoryResident)},
	{name: "process.start_time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
	{name: "process.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}, oldJavaAgent)}

// unreadableJVM is what Foreshock's own receiver says of a JVM it cannot read.
var unreadableJVM = Dialect{Kind: topology.JVM, ProblemKey: "reason", rules: []Rule{
	{name: "foreshock.jvm.unreadable", unit: ratio, Form: Nonzero, Sporadic: true, terms: into(unreadable)},
}}

func semconvPools(terms func(pool) []Term) []selector {
	return poolsOrAreas("jvm.memory.pool.name", "jvm.memory.type", terms)
}

// oldJavaAgent is the agent's 1.x releases.
var oldJavaAgent = []Rule{
	{name: "process.runtime.jvm.cpu.utilization", unit: ratio, terms: into(sample.CPUShare)},

	{name: "process.runtime.jvm.memory.usage", unit: bytes, by: poolsOrAreas("pool", "type", pool.used)},
	{name: "process.runtime.jvm.memory.committed", unit: bytes, by: poolsOrAreas("pool", "type", pool.committed)},
	{name: "process.runtime.jvm.memory.limit", unit: bytes, Form: Nonzero, by: poolsOrAreas("pool", "type", pool.limit)},
	{name: "process.runtime.jvm.memory.usage_after_last_gc", unit: bytes, Form: Nonzero, by: poolsBy("pool", pool.afterGC)},
	{name: "process.runtime.jvm.buffer.usage", unit: bytes, by: direct("pool")},
	{name: "process.runtime.jvm.classes.current_loaded", terms: into(sample.Classes)},
	{name: "process.runtime.jvm.threads.count", terms: into(sample.Threads)},

	{name: "process.runtime.jvm.gc.duration", unit: seconds, Form: Timer, Sporadic: true, by: notified("gc", "action", "cause"), terms: pauses},
	{name: "runtime.jvm.gc.time", count: "runtime.jvm.gc.count", unit: milliseconds, Form: Timer, by: by("gc", collectors), terms: pauses},
}
