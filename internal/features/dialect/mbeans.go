package dialect

import (
	"maps"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// These producers name their metrics after the JVM's MXBeans.

// mbeans is Dropwizard's gauges, Neo4j's and Spark's forms of them, and the JMX
// scraper's legacy names. Other runtimes have a heap, collections and threads
// too, so those are evidence of a JVM only where the prefix says so.
var mbeans = Dialect{Kind: topology.JVM, lowerCase: true, rules: slices.Concat(
	areaRules("…jvm.memory.*.", "…vm.memory.*.", "…jvm.*.", "…vm.*."),
	auxiliary(areaRules("…memory.*.")),
	[]Rule{
		{name: "vm.cpu.load", Auxiliary: true, terms: into(sample.CPUShare)},

		{name: "jvm.memory.pool.used", unit: bytes, by: poolsBy("name", pool.used)},
		{name: "jvm.memory.pool.committed", unit: bytes, by: poolsBy("name", pool.committed)},
		{name: "jvm.memory.pool.max", unit: bytes, Form: Nonzero, by: poolsBy("name", pool.limit)},
		{name: "…memory.pools.*.used", or: []string{"…vm.memory.pool.*"}, by: poolsBy("", pool.used)},
		{name: "…memory.pools.*.committed", by: poolsBy("", pool.committed)},
		{name: "…memory.pools.*.max", Form: Nonzero, by: poolsBy("", pool.limit)},
		{name: "…memory.pools.*.used-after-gc", Form: Nonzero, by: poolsBy("", pool.afterGC)},
		{name: "…buffers.direct.used", or: []string{"…vm.memory.buffer.direct.used"}, terms: into(sample.DirectUsed)},
		{name: "jvm.classes.loaded", or: []string{"…vm.class.loaded"}, Auxiliary: true, terms: into(sample.Classes)},

		{name: "jvm.gc.collections.elapsed", count: "jvm.gc.collections.count", unit: milliseconds, Form: Timer, by: by("name", collectors), terms: pauses},
		{name: "jvm.gc.*.time", count: "jvm.gc.*.count", unit: milliseconds, Form: Timer, by: by("", collectors)},
		{name: "vm.gc.*.time", count: "vm.gc.*.count", unit: milliseconds, Form: Timer, by: by("", collectors)},
		{name: "…gc.*.time", count: "…gc.*.count", Form: Timer, Auxiliary: true, unit: bareMilliseconds, by: by("", collectors)},
		{name: "…vm.gc.time.*", unit: bareMilliseconds, Form: Counter, by: by("", collectorTimes)},
		{name: "…vm.gc.count.*", Form: Counter, by: by("", collectorCounts)},

		{name: "…jvm.threads.count", or: []string{"…vm.threads.count", "vm.count", "…vm.threads", "…vm.thread.total"}, Auxiliary: true, terms: into(sample.Threads)},
		{name: "…threads.count", Auxiliary: true, terms: into(sample.Threads)},
		{name: "…threads.*.count", or: []string{"vm.*.count"}, Auxiliary: true, by: by("", cases{
			"runnable": into(sample.ThreadsRunnable), "blocked": into(sample.ThreadsBlocked),
			"waiting": into(sample.ThreadsWaiting), "deadlock": into(sample.ThreadsDeadlocked),
		})},
		{name: "…vm.file.descriptors.count", Auxiliary: true, terms: into(sample.OpenFiles)},
		{name: "…vm.file.descriptors.maximum", Form: Nonzero, Auxiliary: true, terms: into(sample.OpenFilesLimit)},
		{name: "…jvm.attribute.uptime", or: []string{"vm.uptime"}, unit: milliseconds, Auxiliary: true, terms: into(Uptime)},
	},
	spark,
)}

// areaRules reads the sizes of the heap and the rest, under any of the stems.
func areaRules(stems ...string) []Rule {
	rule := func(size string, form Form, terms func(pool) []Term) Rule {
		r := Rule{name: stems[0] + size, unit: bytes, Form: form, by: areasBy("", terms)}
		for _, stem := range stems[1:] {
			r.or = append(r.or, stem+size)
		}
		return r
	}
	return []Rule{rule("used", Level, pool.used), rule("committed", Level, pool.committed), rule("max", Nonzero, pool.limit)}
}

func auxiliary(rules []Rule) []Rule {
	for i := range rules {
		rules[i].Auxiliary = true
	}
	return rules
}

// spark is what a Spark process says of itself. Its names begin with the application's ID.
var spark = []Rule{
	{name: "…jvm_*_used_Value", by: areasBy("", pool.used)},
	{name: "…jvm_*_committed_Value", by: areasBy("", pool.committed)},
	{name: "…jvm_*_max_Value", Form: Nonzero, by: areasBy("", pool.limit)},
	{name: "…jvm_pools_*_used_Value", by: poolsBy("", pool.used)},
	{name: "…jvm_pools_*_committed_Value", by: poolsBy("", pool.committed)},
	{name: "…jvm_pools_*_max_Value", Form: Nonzero, by: poolsBy("", pool.limit)},
	{name: "…jvm_pools_*_used_after_gc_Value", Form: Nonzero, by: poolsBy("", pool.afterGC)},
	{name: "…jvm_direct_used_Value", terms: into(sample.DirectUsed)},
	{name: "…jvm_*_time_Value", count: "…jvm_*_count_Value", unit: bareMilliseconds, Form: Timer, by: by("", collectors)},
	{name: "…JVMCPU_jvmCpuTime_Value", Form: Counter, terms: scaled(sample.CPU, assumed[nanoseconds])},
}

// sparkExecutors is what a driver says of its executors. Their memory is left
// out: it is the peak so far, which only ever rises.
var sparkExecutors = Dialect{Kind: topology.JVM, View: identity.SparkExecutor, SeriesKeys: []string{}, rules: []Rule{
	{name: "metrics_executor_*GCTime_seconds", count: "metrics_executor_*GCCount", Form: Timer, by: by("", cases{
		"Minor": youngPause, "Major": fullPause, "Concurrent": collectors["G1 Concurrent GC"],
	})},
	{name: "metrics_executor_totalCores", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},
}}

// jmxExporter is the JMX exporter's names for the JVM's own MBeans when it has no rules.
var jmxExporter = Dialect{Kind: topology.JVM, lowerCase: true, rules: []Rule{
	{name: "java_lang_OperatingSystem_ProcessCpuTime", unit: nanoseconds, Form: Counter, terms: into(sample.CPU)},
	{name: "java_lang_OperatingSystem_ProcessCpuLoad", terms: into(cpuShare)},
	{name: "java_lang_OperatingSystem_AvailableProcessors", Form: Nonzero, terms: into(sample.CPUCount)},

	{name: "java_lang_Memory_HeapMemoryUsage_used", terms: into(sample.HeapUsed)},
	{name: "java_lang_Memory_HeapMemoryUsage_committed", terms: into(sample.HeapCommitted)},
	{name: "java_lang_Memory_HeapMemoryUsage_max", Form: Nonzero, terms: into(sample.HeapLimit)},
	{name: "java_lang_Memory_NonHeapMemoryUsage_used", terms: into(sample.NonHeapUsed)},
	{name: "java_lang_MemoryPool_Usage_used", by: byBean(poolsBy("", pool.used))},
	{name: "java_lang_MemoryPool_Usage_committed", by: byBean(poolsBy("", pool.committed))},
	{name: "java_lang_MemoryPool_Usage_max", Form: Nonzero, by: byBean(poolsBy("", pool.limit))},
	{name: "java_lang_MemoryPool_CollectionUsage_used", Form: Nonzero, by: byBean(poolsBy("", pool.afterGC))},
	{name: "java_nio_BufferPool_MemoryUsed", by: byBean(direct(""))},
	{name: "java_lang_ClassLoading_LoadedClassCount", terms: into(sample.Classes)},
	{name: "java_lang_Compilation_TotalCompilationTime", unit: milliseconds, Form: Counter, terms: into(sample.CompileTime)},

	{
		name: "java_lang_GarbageCollector_CollectionTime", count: "java_lang_GarbageCollector_CollectionCount", unit: milliseconds,
		Form: Timer, by: byBean(by("", collectors)), terms: pauses,
	},
	{name: "java_lang_Threading_ThreadCount", terms: into(sample.Threads)},
	{name: "java_lang_OperatingSystem_OpenFileDescriptorCount", terms: into(sample.OpenFiles)},
	{name: "java_lang_OperatingSystem_MaxFileDescriptorCount", Form: Nonzero, terms: into(sample.OpenFilesLimit)},
	{name: "java_lang_Runtime_StartTime", unit: milliseconds, Form: Nonzero, terms: into(StartTime)},
	{name: "java_lang_Runtime_Uptime", unit: milliseconds, terms: into(Uptime)},
}}

var beanName = attributes("name", "Name")

func byBean(s []selector) []selector {
	return byClass(func(attrs pcommon.Map) string { return text(attrs, beanName) }, s[0].terms)
}

// MicroProfile Metrics has its scope in the name, and from version 5 in a label.
var (
	microProfile  = Dialect{Kind: topology.JVM, rules: slices.Concat(microProfileRules("base_", "vendor_"), undertowLoad)}
	microProfile5 = Dialect{Kind: topology.JVM, where: conditions{"mp_scope": present}, rules: microProfileRules("", "")}
	helidon       = Dialect{Kind: topology.JVM, where: conditions{"scope": "base"}, rules: microProfileRules("", "")}
)

func microProfileRules(base, vendor string) []Rule {
	names := maps.Clone(collectors)
	for name, terms := range collectors {
		names[name+"1"] = terms // as some releases of WildFly have them
	}
	return []Rule{
		{name: base + "cpu_processCpuTime", unit: nanoseconds, Form: Counter, terms: into(sample.CPU)},
		{name: base + "cpu_processCpuLoad", or: []string{base + "cpu_processCpuLoad_percent"}, unit: ratio, terms: into(cpuShare)},
		{name: base + "cpu_availableProcessors", Form: Nonzero, terms: into(sample.CPUCount)},

		{name: base + "memory_usedHeap", unit: bytes, terms: into(sample.HeapUsed)},
		{name: base + "memory_committedHeap", unit: bytes, terms: into(sample.HeapCommitted)},
		{name: base + "memory_maxHeap", unit: bytes, Form: Nonzero, terms: into(sample.HeapLimit)},
		{name: base + "memory_usedNonHeap", unit: bytes, terms: into(sample.NonHeapUsed)},
		// A pool's usage_max is its peak, and no limit.
		{name: vendor + "memoryPool_usage", unit: bytes, by: poolsBy("name", pool.used)},
		{name: vendor + "memoryPool_*_usage", unit: bytes, by: poolsBy("", pool.used)},
		{name: vendor + "BufferPool_used_memory", unit: bytes, by: direct("name")},
		{name: vendor + "BufferPool_used_memory_direct", unit: bytes, terms: into(sample.DirectUsed)},
		{name: base + "classloader_loadedClasses_count", terms: into(sample.Classes)},

		{
			name: base + "gc_time", or: []string{base + "gc_time_total"}, count: base + "gc_total", unit: milliseconds,
			Form: Timer, Auxiliary: true, by: by("name", names), terms: pauses,
		},
		{name: base + "thread_count", Auxiliary: true, terms: into(sample.Threads)},
		{name: base + "jvm_uptime", unit: milliseconds, Auxiliary: true, terms: into(Uptime)},
	}
}

var flinkJobManager, flinkTaskManager = flink("jobmanager"), flink("taskmanager")

func flink(role string) Dialect {
	jvm := "flink." + role + ".Status.JVM."
	return Dialect{Kind: topology.JVM, View: identity.Flink(role), SeriesKeys: []string{}, rules: []Rule{
		{name: jvm + "CPU.Time", Form: Counter, terms: scaled(sample.CPU, assumed[nanoseconds])},
		{name: jvm + "CPU.Load", terms: into(sample.CPUShare)},

		{name: jvm + "Memory.Heap.Used", terms: into(sample.HeapUsed)},
		{name: jvm + "Memory.Heap.Committed", terms: into(sample.HeapCommitted)},
		{name: jvm + "Memory.Heap.Max", Form: Nonzero, terms: into(sample.HeapLimit)},
		{name: jvm + "Memory.NonHeap.Used", terms: into(sample.NonHeapUsed)},
		{name: jvm + "Memory.Metaspace.Used", terms: into(sample.MetaspaceUsed)},
		{name: jvm + "Memory.Metaspace.Committed", terms: into(sample.MetaspaceCommitted)},
		{name: jvm + "Memory.Metaspace.Max", Form: Nonzero, terms: into(sample.MetaspaceLimit)},
		{name: jvm + "Memory.Direct.MemoryUsed", terms: into(sample.DirectUsed)},
		{name: jvm + "ClassLoader.ClassesLoaded", terms: into(classesLoaded)},
		{name: jvm + "ClassLoader.ClassesUnloaded", terms: into(classesUnloaded)},

		{name: jvm + "GarbageCollector.*.Time", count: jvm + "GarbageCollector.*.Count", unit: bareMilliseconds, Form: Timer, by: by("", collectors)},
		{name: jvm + "Threads.Count", terms: into(sample.Threads)},
	}}
}
