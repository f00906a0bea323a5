package dialect

import (
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// Several JVM libraries share names. The attributes tell them apart, and a
// name that has none to go by is auxiliary.

// micrometer is Spring Boot and others, through the OTLP or Prometheus registry.
var micrometer = Dialect{Kind: topology.JVM, rules: []Rule{
	{name: "process.cpu.time", unit: nanoseconds, where: conditions{"state": absent}, Form: Counter, Auxiliary: true, terms: into(sample.CPU)},
	{name: "process.cpu.usage", unit: ratio, Auxiliary: true, terms: into(cpuShare)},
	{name: "system.cpu.count", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},

	{name: "jvm.memory.used", unit: bytes, where: perPool, by: poolsOrAreas("id", "area", pool.used)},
	{name: "jvm.memory.committed", unit: bytes, where: perPool, by: poolsOrAreas("id", "area", pool.committed)},
	{name: "jvm.memory.max", unit: bytes, Form: Nonzero, where: perPool, by: poolsOrAreas("id", "area", pool.limit)},
	{name: "jvm.gc.max.data.size", unit: bytes, Form: Nonzero, terms: into(sample.OldLimit)},
	{name: "jvm.gc.live.data.size", unit: bytes, Form: Nonzero, terms: into(sample.OldAfterGC)},
	{name: "jvm.buffer.memory.used", unit: bytes, by: direct("id")},
	{name: "jvm.classes.loaded", also: []string{"jvm.classes.loaded.classes"}, Auxiliary: true, terms: into(sample.Classes)},

	{
		name: "jvm.gc.pause", also: []string{"jvm.gc.concurrent.phase.time"}, unit: seconds, Form: Timer, Sporadic: true,
		by: append(by("gc", collectors), by("action", gcActions)...),
	},
	{name: "jvm.threads.live", also: []string{"jvm.threads.live.threads"}, terms: into(sample.Threads)},
	{name: "jvm.threads.states", also: []string{"jvm.threads.states.threads"}, by: by("state", threadStates), terms: into(sample.Threads)},
	{name: "jvm.threads.deadlocked", also: []string{"jvm.threads.deadlocked.threads"}, Auxiliary: true, terms: into(sample.ThreadsDeadlocked)},
	{name: "process.files.open", also: []string{"process.files.open.files"}, Auxiliary: true, terms: into(sample.OpenFiles)},
	{name: "process.files.max", also: []string{"process.files.max.files"}, Form: Nonzero, Auxiliary: true, terms: into(sample.OpenFilesLimit)},

	{name: "http.server.requests", unit: seconds, Form: Timer, Sporadic: true, Auxiliary: true, terms: requests},
	{name: "process.start.time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
	{name: "process.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}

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

// mbeans is the producers that name metrics after the JVM's MXBeans: the JMX
// scraper's legacy names, and Dropwizard under the prefixes jvm and vm.
var mbeans = Dialect{Kind: topology.JVM, rules: []Rule{
	{name: "vm.cpu.load", Auxiliary: true, terms: into(sample.CPUShare)},

	{name: "jvm.memory.*.used", also: []string{"vm.memory.*.used"}, unit: bytes, by: namedAreas(pool.used)},
	{name: "jvm.memory.*.committed", also: []string{"vm.memory.*.committed"}, unit: bytes, by: namedAreas(pool.committed)},
	{name: "jvm.memory.*.max", also: []string{"vm.memory.*.max"}, unit: bytes, Form: Nonzero, by: namedAreas(pool.limit)},

	{name: "jvm.memory.pool.used", unit: bytes, by: poolsBy("name", pool.used)},
	{name: "jvm.memory.pool.committed", unit: bytes, by: poolsBy("name", pool.committed)},
	{name: "jvm.memory.pool.max", unit: bytes, Form: Nonzero, by: poolsBy("name", pool.limit)},
	{name: "jvm.memory.pools.*.used", also: []string{"vm.memory.pools.*.used"}, by: poolsBy("", pool.used)},
	{name: "jvm.memory.pools.*.committed", also: []string{"vm.memory.pools.*.committed"}, by: poolsBy("", pool.committed)},
	{name: "jvm.memory.pools.*.max", also: []string{"vm.memory.pools.*.max"}, Form: Nonzero, by: poolsBy("", pool.limit)},
	{name: "jvm.memory.pools.*.used-after-gc", also: []string{"vm.memory.pools.*.used-after-gc"}, Form: Nonzero, by: poolsBy("", pool.afterGC)},
	{name: "jvm.buffers.direct.used", terms: into(sample.DirectUsed)},
	{name: "jvm.classes.loaded", also: []string{"vm.class.loaded"}, Auxiliary: true, terms: into(sample.Classes)},

	{name: "jvm.gc.collections.elapsed", count: "jvm.gc.collections.count", unit: milliseconds, Form: Timer, by: by("name", collectors), terms: pauses},
	{name: "jvm.gc.*.time", count: "jvm.gc.*.count", unit: milliseconds, Form: Timer, by: by("", collectors)},
	{name: "vm.gc.*.time", count: "vm.gc.*.count", unit: milliseconds, Form: Timer, by: by("", collectors)},

	{name: "jvm.threads.count", also: []string{"vm.count"}, Auxiliary: true, terms: into(sample.Threads)},
	{name: "jvm.threads.*.count", also: []string{"vm.*.count"}, Auxiliary: true, by: by("", cases{
		"runnable": into(sample.ThreadsRunnable), "blocked": into(sample.ThreadsBlocked),
		"waiting": into(sample.ThreadsWaiting), "deadlock": into(sample.ThreadsDeadlocked),
	})},
	{name: "jvm.attribute.uptime", also: []string{"vm.uptime"}, unit: milliseconds, Auxiliary: true, terms: into(Uptime)},
}}

// namedAreas leaves out the area that is spelled like another once it is in a Prometheus name.
func namedAreas(terms func(pool) []Term) []selector {
	areas := areasBy("", terms)
	delete(areas[0].terms, "non_heap")
	return areas
}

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
	{name: "elasticsearch_indices_search_query_time", count: "elasticsearch_indices_search_query", unit: seconds, Form: Timer, Auxiliary: true, terms: requests},
	{name: "elasticsearch_jvm_uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}
