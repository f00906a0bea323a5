package dialect

import (
	"slices"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// Several JVM libraries share names. The attributes tell them apart, and a
// name that has none to go by is auxiliary.

// micrometer is Spring Boot and others, through the OTLP or Prometheus registry.
var micrometer = Dialect{Kind: topology.JVM, rules: slices.Concat(micrometerLoad, []Rule{
	{name: "process.cpu.time", unit: nanoseconds, where: conditions{"state": absent}, Form: Counter, Auxiliary: true, terms: into(sample.CPU)},
	{name: "process.cpu.usage", unit: ratio, Auxiliary: true, terms: into(cpuShare)},
	{name: "system.cpu.count", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},

	{name: "jvm.memory.used", unit: bytes, where: perPool, by: poolsOrAreas("id", "area", pool.used)},
	{name: "jvm.memory.committed", unit: bytes, where: perPool, by: poolsOrAreas("id", "area", pool.committed)},
	{name: "jvm.memory.max", unit: bytes, Form: Nonzero, where: perPool, by: poolsOrAreas("id", "area", pool.limit)},
	{name: "jvm.gc.max.data.size", unit: bytes, Form: Nonzero, terms: into(sample.OldLimit)},
	{name: "jvm.gc.live.data.size", unit: bytes, Form: Nonzero, terms: into(sample.OldAfterGC)},
	{name: "jvm.buffer.memory.used", unit: bytes, by: direct("id")},
	{name: "netty.allocator.memory.used", unit: bytes, Auxiliary: true, by: by("memory.type", cases{"direct": into(nettyDirect)})},
	{name: "reactor.netty.bytebuf.allocator.used.direct.memory", unit: bytes, Auxiliary: true, terms: into(nettyDirect)},
	{name: "jvm.gc.memory.allocated", unit: bytes, Form: Counter, Auxiliary: true, terms: into(sample.Allocation)},
	{name: "jvm.compilation.time", unit: milliseconds, Form: Counter, Auxiliary: true, terms: into(sample.CompileTime)},
	{name: "jvm.classes.loaded", unit: things, Auxiliary: true, terms: into(sample.Classes)},

	{
		name: "jvm.gc.pause", also: []string{"jvm.gc.concurrent.phase.time"}, unit: seconds, Form: Timer, Sporadic: true,
		by: notified("gc", "action", "cause"), terms: pauses,
	},
	{name: "jvm.threads.live", unit: things, terms: into(sample.Threads)},
	{name: "jvm.threads.states", unit: things, by: by("state", threadStates), terms: into(sample.Threads)},
	{name: "jvm.threads.deadlocked", unit: things, Auxiliary: true, terms: into(sample.ThreadsDeadlocked)},
	{name: "process.files.open", unit: things, Auxiliary: true, terms: into(sample.OpenFiles)},
	{name: "process.files.max", unit: things, Form: Nonzero, Auxiliary: true, terms: into(sample.OpenFilesLimit)},

	{name: "process.start.time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
	{name: "process.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}, teamCity)}

// teamCity is what TeamCity has in place of some of Micrometer's metrics.
var teamCity = []Rule{
	{name: "cpu_usage_process_number", Auxiliary: true, terms: into(cpuShare)},
	{name: "cpu_count_number", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},
	{name: "jvm_threads_number", terms: into(sample.Threads)},
	{name: "jvm_gc_duration_total", unit: milliseconds, Form: Counter, terms: pauses},
	{name: "server_uptime", unit: milliseconds, where: ofTeamCity, Auxiliary: true, terms: into(Uptime)},
	{
		name: "http_requests_duration", count: "http_requests_duration_milliseconds_count", unit: milliseconds, where: ofTeamCity,
		Form: Timer, Sporadic: true, Auxiliary: true, terms: untypedRequests,
	},
}

var ofTeamCity = conditions{"nodeId": present}

var perPool, perArea = conditions{"id": present}, conditions{"id": absent}

// clientJava is Prometheus' Java client and the JMX exporter agent, 1.x and 0.x.
var clientJava = Dialect{Kind: topology.JVM, rules: []Rule{
	{name: "process_cpu_seconds", Form: Counter, Auxiliary: true, terms: into(sample.CPU)},

	{name: "jvm_memory_used", unit: bytes, where: perArea, by: areasBy("area", pool.used)},
	{name: "jvm_memory_committed", unit: bytes, where: perArea, by: areasBy("area", pool.committed)},
	{name: "jvm_memory_max", unit: bytes, Form: Nonzero, where: perArea, by: areasBy("area", pool.limit)},
	{name: "jvm_memory_bytes_used", by: areasBy("area", pool.used)},
	{name: "jvm_memory_bytes_committed", by: areasBy("area", pool.committed)},
	{name: "jvm_memory_bytes_max", Form: Nonzero, by: areasBy("area", pool.limit)},

	{name: "jvm_memory_pool_used", unit: bytes, by: poolsBy("pool", pool.used)},
	{name: "jvm_memory_pool_committed", unit: bytes, by: poolsBy("pool", pool.committed)},
	{name: "jvm_memory_pool_max", unit: bytes, Form: Nonzero, by: poolsBy("pool", pool.limit)},
	{name: "jvm_memory_pool_bytes_used", by: poolsBy("pool", pool.used)},
	{name: "jvm_memory_pool_bytes_committed", by: poolsBy("pool", pool.committed)},
	{name: "jvm_memory_pool_bytes_max", Form: Nonzero, by: poolsBy("pool", pool.limit)},
	{name: "jvm_memory_pool_collection_used", unit: bytes, Form: Nonzero, by: poolsBy("pool", pool.afterGC)},
	{name: "jvm_buffer_pool_used", unit: bytes, by: direct("pool")},
	{name: "jvm_memory_direct_bytes_used", Auxiliary: true, terms: into(nettyDirect)},
	{name: "jvm_memory_direct_bytes_max", Form: Nonzero, Auxiliary: true, terms: into(sample.DirectLimit)},
	{name: "jvm_memory_pool_allocated", unit: bytes, Form: Counter, Sporadic: true, Auxiliary: true, by: poolsBy("pool", pool.allocated)},
	{name: "jvm_compilation_time_seconds", Form: Counter, Auxiliary: true, terms: into(sample.CompileTime)},
	{name: "jvm_classes_currently_loaded", terms: into(sample.Classes)},
	{name: "jvm_classes_loaded", Auxiliary: true, terms: into(sample.Classes)},

	{name: "jvm_gc_collection", unit: seconds, Form: Timer, by: by("gc", collectors), terms: pauses},
	{name: "jvm_threads_current", terms: into(sample.Threads)},
	{name: "jvm_threads_state", by: by("state", threadStates), terms: into(sample.Threads)},
	{name: "jvm_threads_deadlocked", Auxiliary: true, terms: into(sample.ThreadsDeadlocked)},
	{name: "process_open_fds", Auxiliary: true, terms: into(sample.OpenFiles)},
	{name: "process_max_fds", Form: Nonzero, Auxiliary: true, terms: into(sample.OpenFilesLimit)},
	{name: "process_resident_memory", unit: bytes, Auxiliary: true, terms: into(sample.MemoryResident)},
	{name: "process_start_time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
}}

var elasticsearch = Dialect{Kind: topology.JVM, View: identity.Elasticsearch, SeriesKeys: []string{"area", "pool", "gc"}, rules: []Rule{
	{name: "elasticsearch_process_cpu_seconds", Form: Counter, terms: into(sample.CPU)},
	{name: "elasticsearch_jvm_memory_used", unit: bytes, by: areasBy("area", pool.used)},
	{name: "elasticsearch_jvm_memory_committed", unit: bytes, by: areasBy("area", pool.committed)},
	{name: "elasticsearch_jvm_memory_max", unit: bytes, Form: Nonzero, by: areasBy("area", pool.limit)},
	{name: "elasticsearch_jvm_memory_pool_used", unit: bytes, by: poolsBy("pool", pool.used)},
	{name: "elasticsearch_jvm_memory_pool_max", unit: bytes, Form: Nonzero, by: poolsBy("pool", pool.limit)},
	{name: "elasticsearch_jvm_buffer_pool_used", unit: bytes, by: direct("type")},
	{name: "elasticsearch_jvm_gc_collection", unit: seconds, Form: Timer, by: by("gc", collectors), terms: pauses},
	{name: "elasticsearch_process_open_files_count", terms: into(sample.OpenFiles)},
	{name: "elasticsearch_process_max_files_descriptors", Form: Nonzero, terms: into(sample.OpenFilesLimit)},
	{name: "elasticsearch_indices_search_query_time", count: "elasticsearch_indices_search_query", unit: seconds, Form: Timer, Auxiliary: true, terms: untypedRequests},
	{name: "elasticsearch_jvm_uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}
