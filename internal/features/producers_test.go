package features_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func TestMoreProducers(t *testing.T) {
	standalone := []reading{
		gauge("java_lang_Memory_HeapMemoryUsage_used", 60), gauge("java_lang_Memory_HeapMemoryUsage_max", 100),
		gauge("java_lang_MemoryPool_Usage_used", 40, "name=G1 Old Gen"), gauge("java_lang_Threading_ThreadCount", 9),
		counterOf("java_lang_GarbageCollector_CollectionTime", 100, "Name=G1 Young Generation"),
		counterOf("java_lang_GarbageCollector_CollectionCount", 2, "Name=G1 Young Generation"),
		counter("java_lang_OperatingSystem_ProcessCpuTime", 5e8),
	}
	lowered := slices.Clone(standalone)
	for i := range lowered {
		lowered[i].name, lowered[i].attrs = strings.ToLower(lowered[i].name), strings.Replace(lowered[i].attrs, "Name", "name", 1)
	}
	dropwizard := func(prefix string) []reading {
		return []reading{
			gauge(prefix+"_memory_heap_used", 60), gauge(prefix+"_memory_heap_max", 100), gauge(prefix+"_memory_pools_G1_Old_Gen_used", 40),
			counter(prefix+"_gc_G1_Young_Generation_time", 100), counter(prefix+"_gc_G1_Young_Generation_count", 2), gauge(prefix+"_threads_count", 9),
		}
	}
	for name, test := range map[string]struct {
		readings []reading
		differs  values
	}{
		"JMX exporter":                {standalone, nil},
		"JMX exporter, in lower case": {lowered, nil},
		"MicroProfile": {[]reading{
			gauge("base_memory_usedHeap_bytes", 60), gauge("base_memory_maxHeap_bytes", 100), gauge("base_thread_count", 9),
			gauge("vendor_memoryPool_G1_Old_Gen_usage_bytes", 40), gauge("vendor_memoryPool_G1_Old_Gen_usage_max_bytes", 41),
			gauge("vendor_memoryPool_CodeHeap_non_nmethods_usage_bytes", 3),
			counterOf("base_gc_time_total_seconds", 0.1, "name=G1 Young Generation1"), counterOf("base_gc_total", 2, "name=G1 Young Generation1"),
			gauge("base_cpu_processCpuLoad", 0.125), gauge("base_cpu_availableProcessors", 4),
		}, values{sample.OldLimit: absent, sample.CodeCacheUsed: 3}},
		"MicroProfile 5": {[]reading{
			gauge("memory_usedHeap_bytes", 60, "mp_scope=base"), gauge("memory_maxHeap_bytes", 100, "mp_scope=base"), gauge("thread_count", 9, "mp_scope=base"),
			counterOf("gc_time_seconds_total", 0.1, "mp_scope=base,name=Copy"), counterOf("gc_total", 2, "mp_scope=base,name=Copy"),
			counterOf("cpu_processCpuTime_seconds", 0.5, "mp_scope=base"),
		}, values{sample.OldUsed: absent}},
		"Dropwizard under any prefix":   {dropwizard("shop_app"), values{sample.CPU: absent}},
		"Dropwizard under two prefixes": {slices.Concat(dropwizard("jvm"), dropwizard("shop_jvm"), dropwizard("shop")), values{sample.CPU: absent}},
		"Neo4j": {[]reading{
			gauge("neo4j_dbms_vm_heap_used", 60), gauge("neo4j_dbms_vm_heap_max", 100), gauge("neo4j_dbms_vm_memory_pool_g1_old_gen", 40),
			counter("neo4j_dbms_vm_gc_time_g1_young_generation_total", 100), counter("neo4j_dbms_vm_gc_count_g1_young_generation_total", 2),
			gauge("neo4j_dbms_vm_threads", 9),
		}, values{sample.CPU: absent}},
		"Spark": {[]reading{
			gauge("metrics_app_17_driver_jvm_heap_used_Value", 60), gauge("metrics_app_17_driver_jvm_heap_used_Number", 60),
			gauge("metrics_app_17_driver_jvm_heap_max_Value", 100), gauge("metrics_app_17_driver_jvm_pools_G1_Old_Gen_used_Value", 40),
			counter("metrics_app_17_driver_jvm_G1_Young_Generation_time_Value", 100), counter("metrics_app_17_driver_jvm_G1_Young_Generation_count_Value", 2),
			counter("metrics_app_17_driver_JVMCPU_jvmCpuTime_Value", 5e8),
		}, values{sample.Threads: absent}},
		"Flink": {[]reading{
			gauge("flink_taskmanager_Status_JVM_Memory_Heap_Used", 60), gauge("flink_taskmanager_Status_JVM_Memory_Heap_Max", 100),
			counter("flink_taskmanager_Status_JVM_GarbageCollector_G1_Young_Generation_Time", 100),
			counter("flink_taskmanager_Status_JVM_GarbageCollector_G1_Young_Generation_Count", 2),
			gauge("flink_taskmanager_Status_JVM_Threads_Count", 9), counter("flink_taskmanager_Status_JVM_CPU_Time", 5e8),
			gauge("flink_taskmanager_Status_JVM_ClassLoader_ClassesLoaded", 50), gauge("flink_taskmanager_Status_JVM_ClassLoader_ClassesUnloaded", 8),
		}, values{sample.OldUsed: absent, sample.Classes: 42}},
		"Micrometer under OpenTelemetry's names": {[]reading{
			gauge("jvm_memory_used_bytes", 40, "jvm_memory_pool_name=G1 Old Gen"), gauge("jvm_memory_used_bytes", 20, "jvm_memory_pool_name=G1 Eden Space"),
			gauge("jvm_memory_limit_bytes", 100, "jvm_memory_pool_name=G1 Old Gen"), gauge("jvm_thread_count_threads", 9, "jvm_thread_state=runnable"),
			timer("jvm_gc_pause_seconds", 0.1, 2, "gc=G1 Young Generation"), counter("jvm_cpu_time_ns_total", 5e8), gauge("jvm_class_count_classes", 42),
		}, values{sample.Classes: 42}},
		"TeamCity": {[]reading{
			gauge("jvm_memory_used_bytes", 60, "area=heap,id=Tenured Gen"), gauge("jvm_memory_max_bytes", 100, "area=heap,id=Tenured Gen"),
			gauge("jvm_threads_number", 9), counter("jvm_gc_duration_total_milliseconds", 100), gauge("cpu_usage_process_number", 0.25), gauge("cpu_count_number", 2),
			counterOf("http_requests_duration_milliseconds_total", 500, "nodeId=a"), counterOf("http_requests_duration_milliseconds_count", 3, "nodeId=a"),
		}, values{sample.OldUsed: 60, sample.YoungGCRate: absent, sample.Requests: 3, sample.RequestTime: 0.5}},
	} {
		t.Run(name, func(t *testing.T) {
			want := values{sample.HeapUsed: 60, sample.HeapLimit: 100, sample.OldUsed: 40, sample.Threads: 9, sample.GCTime: 0.1, sample.YoungGCRate: 2, sample.CPU: 0.5}
			for f, value := range test.differs {
				want[f] = value
			}
			requireValues(t, want, steady(newFeed(t), test.readings...))
		})
	}
}

func TestAnotherRuntimesHeapIsNoJVM(t *testing.T) {
	f := newFeed(t)
	for i := range 3 {
		require.Empty(t, f.add(jvm(float64(10*i), gauge("v8js.memory.heap.used", 5), gauge("app_threads_count", 3), gauge("thread_count", 3))))
	}
	recognize := features.Recognizer(config.Input{})
	for _, name := range []string{"", "_", "used", "disk_used", "vm_memory_heap_used_history", "xmemory_heap_used", "queries_seconds_count"} {
		assert.False(t, recognize(name), name)
	}
}

func byEntity(samples []sample.Sample, f sample.Feature) map[string]float64 {
	got := map[string]float64{}
	for _, s := range samples {
		got[s.Entity.Workload.Name+" "+s.Entity.Name] = s.Values[f]
	}
	return got
}

func TestFlinkProcessesAreApart(t *testing.T) {
	const taskManager, jobManager = "flink_taskmanager_Status_JVM_Memory_Heap_Used", "flink_jobmanager_Status_JVM_Memory_Heap_Used"
	pushed := func(digit string) string { return "exported_job=etl" + strings.Repeat(digit, 32) }
	got := newFeed(t).add(
		measured("k8s.pod.name=gateway-0,service.name=gateway,service.instance.id=10.0.0.1:80", offline, at(0),
			gauge(taskManager, 1, pushed("a"), "host=h,tm_id=one"), gauge(taskManager, 2, pushed("b"), "host=h,tm_id=two"), gauge(jobManager, 3, pushed("c"), "host=h")),
		measured("k8s.pod.name=sums-0,service.name=pods,service.instance.id=10.0.0.2:9249", offline, at(0), gauge(taskManager, 4, "host=h,tm_id=three")),
		measured("service.name=flink,service.instance.id=tm:9249", offline, at(0), gauge(taskManager, 5, "host=h,tm_id=four")),
		measured("k8s.pod.name=pushes-0,service.name=flink", offline, at(0), gauge(taskManager, 6, "host=h,tm_id=five")),
	)
	assert.Equal(t, map[string]float64{
		"etl-taskmanager one": 1, "etl-taskmanager two": 2, "etl-jobmanager h": 3, "sums sums-0": 4, "flink-taskmanager tm:9249": 5,
		"pushes pushes-0": 6,
	}, byEntity(got, sample.HeapUsed))
}

func TestSparkExecutorsAreApart(t *testing.T) {
	var readings []reading
	for id, seconds := range map[string]float64{"driver": 0.125, "1": 0.25, "2": 0.5} {
		labels := "application_id=app-7,application_name=etl,executor_id=" + id
		readings = append(readings, counterOf("metrics_executor_MinorGCTime_seconds_total", seconds, labels), gauge("metrics_executor_JVMHeapMemory_bytes", 9, labels))
	}
	f := newFeed(t)
	f.add(measured("k8s.pod.name=etl-driver", offline, at(0), after(1, readings)...))
	got := f.add(measured("k8s.pod.name=etl-driver", offline, at(10), after(11, readings)...))
	assert.Equal(t, map[string]float64{"etl-driver etl-driver": 0.125, "etl-executor app-7/1": 0.25, "etl-executor app-7/2": 0.5}, byEntity(got, sample.GCTime))
	requireValues(t, values{sample.HeapUsed: absent}, got[0])
}

func TestConcurrentTimeIsNoPause(t *testing.T) {
	const concurrent, pause = "jvm_gc_concurrent_phase_time_seconds", "jvm_gc_pause_seconds"
	for name, test := range map[string]struct {
		metric, attrs string
		paused, full  float64
	}{
		"CMS, agent":                 {"jvm.gc.duration", "jvm.gc.name=ConcurrentMarkSweep,jvm.gc.action=end of major GC", 0, 2},
		"CMS, agent 1.x":             {"process.runtime.jvm.gc.duration", "gc=ConcurrentMarkSweep", 0, 2},
		"CMS' failure, agent":        {"jvm.gc.duration", "jvm.gc.name=ConcurrentMarkSweep,jvm.gc.cause=Allocation Failure", 0.5, 2},
		"CMS' pauses alone":          {"jvm.gc.duration", "jvm.gc.name=ConcurrentMarkSweep,jvm.gc.action=end of GC pause", 0.5, 2},
		"CMS' MXBean":                {"jvm_gc_collection_seconds", "gc=ConcurrentMarkSweep", 0.5, 2},
		"CMS, Micrometer":            {concurrent, "gc=ConcurrentMarkSweep,action=end of major GC,cause=No GC", 0, 2},
		"CMS, older Micrometer":      {concurrent, "action=end of major GC,cause=No GC", 0, 2},
		"CMS' failure, Micrometer":   {pause, "gc=ConcurrentMarkSweep,action=end of major GC,cause=Allocation Failure", 0.5, 2},
		"G1's remark, Micrometer":    {concurrent, "gc=G1 Concurrent GC,action=end of concurrent GC pause,cause=No GC", 0.5, 0},
		"a cycle, older Micrometer":  {pause, "action=end of GC cycle,cause=Proactive", 0, 2},
		"a pause, older Micrometer":  {pause, "action=Final Mark,cause=Concurrent GC", 0.5, absent},
		"an unknown cycle":           {"jvm.gc.duration", "jvm.gc.name=Unheard Of,jvm.gc.action=end of GC cycle", 0, 2},
		"Azul's concurrent old time": {"jvm.gc.duration", "jvm.gc.name=GPGC Old,jvm.gc.action=end of major GC", 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			requireValues(t, values{sample.GCTime: test.paused, sample.FullGCRate: test.full}, steady(newFeed(t), timer(test.metric, 0.5, 2, test.attrs)))
		})
	}
}

// Both generational collectors restate the old pool's figure after every young collection.
func TestPromotedGarbageIsNotLive(t *testing.T) {
	round := func(n float64, name string, old float64, collectors ...reading) []reading {
		return jvm(10*n, append(collectors, pool("used", name, old), pool("used_after_last_gc", name, old))...)
	}
	t.Run("ZGC", func(t *testing.T) {
		f := newFeed(t)
		for n, step := range []struct {
			old    float64
			majors uint64
			want   float64
		}{{100, 0, absent}, {150, 0, absent}, {110, 1, 110}, {160, 1, 110}, {170, 2, 170}} {
			got := f.one(round(float64(n), "ZGC Old Generation", step.old, gc("ZGC Minor Cycles", 0, uint64(n)), gc("ZGC Major Cycles", 0, step.majors)))
			requireValues(t, values{sample.OldUsed: step.old, sample.OldAfterGC: step.want}, got)
		}
	})
	t.Run("Shenandoah", func(t *testing.T) {
		f := newFeed(t)
		f.one(round(0, "Shenandoah Old Gen", 100, gc("Shenandoah Cycles", 0, 0)))
		for i, step := range [][2]float64{{150, absent}, {110, 110}, {160, 110}} {
			got := f.one(round(float64(i+1), "Shenandoah Old Gen", step[0], gc("Shenandoah Cycles", 0, uint64(20*(i+1)))))
			requireValues(t, values{sample.OldAfterGC: step[1], sample.YoungGCRate: 2, sample.FullGCRate: absent}, got)
		}
	})
}

func TestCodeCacheLimitIsThatOfAllSegments(t *testing.T) {
	got := newFeed(t).one(jvm(0, pool("limit", "CodeHeap 'non-nmethods'", 8), pool("limit", "CodeHeap 'profiled nmethods'", 116),
		pool("limit", "CodeHeap 'non-profiled nmethods'", 116), pool("committed", "Metaspace", 32)))
	requireValues(t, values{sample.CodeCacheLimit: 240, sample.MetaspaceCommitted: 32, sample.HeapLimit: absent}, got)
}

func mapped(t *testing.T, series ...config.CustomSeries) feed {
	for i := range series {
		series[i].Kind = topology.JVM
	}
	return configured(t, config.Input{Series: series})
}

func TestOwnSeriesMakeAJVM(t *testing.T) {
	f := mapped(t,
		config.CustomSeries{Metric: "app_heap_kib", Feature: "heap_used", Scale: 1024},
		config.CustomSeries{Metric: "app_heap_max", Feature: "heap_limit"},
		config.CustomSeries{Metric: "app_gc_ms", Feature: "gc_time", Scale: 0.001},
		config.CustomSeries{Metric: "app_jobs", Feature: "requests"},
		config.CustomSeries{Metric: "app_jobs", Feature: "request_time"},
	)
	got := steady(f, gauge("app_heap_kib", 2), gauge("app_heap_max", 0), counter("app_gc_ms", 100), timer("app_jobs", 3, 6), counter("process_cpu_seconds_total", 0.5))
	requireValues(t, values{sample.HeapUsed: 2048, sample.HeapLimit: absent, sample.GCTime: 0.1, sample.Requests: 6, sample.RequestTime: 3, sample.CPU: 0.5}, got)
	assert.Equal(t, topology.JVM, got.Entity.Kind)
	assert.Empty(t, got.Custom)

	assert.Empty(t, f.add(measured("service.name=go", booted, at(20), timer("app_jobs", 3, 6))), "any process may have requests")
}

func TestOwnSeriesWinOverBuiltInOnes(t *testing.T) {
	f := mapped(t, config.CustomSeries{Metric: "orders_total", Feature: "requests"}, config.CustomSeries{Metric: "true_heap", Feature: "heap_used"})
	got := steady(f, heap(5), gauge("true_heap", 7), timer("http.server.request.duration", 1, 8), counter("orders_total", 2), counter("rabbitmq_consumed_total", 5))
	requireValues(t, values{sample.HeapUsed: 7, sample.OldUsed: 5, sample.Requests: 2}, got)
}

func TestOwnSeriesWinOverTheContainers(t *testing.T) {
	f := mapped(t, config.CustomSeries{Metric: "app_budget", Feature: "memory_limit"})
	got := f.add(measured("k8s.pod.name=shop-1,k8s.container.name=app", booted, at(0), heap(5), gauge("app_budget", 70), gauge("container.memory.working_set", 9)))
	require.Len(t, got, 2)
	requireValues(t, values{sample.HeapUsed: 5, sample.MemoryWorkingSet: 9, sample.MemoryLimit: 70}, got[0])
}

func TestOwnSeriesUnderANewerFeaturesNameIsStillWatched(t *testing.T) {
	got := steady(mapped(t, config.CustomSeries{Metric: "failures_total", Feature: "errors"}), heap(5), counter("failures_total", 2))
	assert.Equal(t, []sample.CustomValue{{Name: "errors", Value: 2}}, got.Custom)
	requireValues(t, values{sample.Errors: 2}, got)

	got = steady(mapped(t, config.CustomSeries{Metric: "kills_total", Feature: "oom_kills"}), heap(5), counter("kills_total", 2))
	assert.Equal(t, []sample.CustomValue{{Name: "oom_kills", Value: 2}}, got.Custom, "a rate, as for any counter of one's own")
	requireValues(t, values{sample.OOMKills: 22}, got)
}
