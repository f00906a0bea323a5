package sim

import (
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// The pages of a JVM. Scraped ones are as the Collector's Prometheus receiver passes them on.

const scrapeScope = "github.com/open-telemetry/opentelemetry-collector-contrib/receiver/prometheusreceiver"

func (w *world) jvmPage(r *replica) *page {
	switch w.dialect {
	case micrometer:
		return w.micrometerPage(r)
	case agent:
		return w.agentPage(r)
	default:
		return w.jmxPage(r)
	}
}

func (w *world) startTime(r *replica) float64 {
	return float64(w.timeAt(r.process.born+r.phase).UnixMilli()) / 1000
}

// identity returns a replica's resource attributes. In a pod, the instance is as given.
func (w *world) identity(r *replica, instance string) []string {
	if w.onHosts {
		return []string{"service.name", w.name, "service.instance.id", r.name}
	}
	return []string{
		"service.name", w.name, "service.instance.id", instance, "k8s.namespace.name", namespace,
		"k8s.pod.name", r.name, "k8s.container.name", containerName, "k8s.replicaset.name", w.replicaSet(r.release),
	}
}

func (w *world) scrapedPage(r *replica, up float64) *page {
	p := newPage(scrapeScope, w.identity(r, fmt.Sprintf("10.0.%d.%d:8080", r.serial/250, 1+r.serial%250))...)
	p.gauge("up", fixed(up))
	return p
}

func (w *world) downPage(r *replica) *page { return w.scrapedPage(r, 0) }

type memoryPool struct {
	name            string
	isHeap          bool
	used, committed *float64
	limit           float64 // -1 for none
}

func (m memoryPool) area(nonHeap string) string {
	if m.isHeap {
		return "heap"
	}
	return nonHeap
}

func memoryPools(p *page, process *process) []memoryPool {
	w, h := process.workload, &process.heap
	pools := []memoryPool{
		{"Metaspace", false, &process.metaspace, &process.metaCommitted, -1},
		{"CodeCache", false, &process.code, &process.code, w.codeLimit},
	}
	if w.metaLimit > 0 {
		pools[0].limit = w.metaLimit
	}
	if h.collector == &zgc {
		return append(pools, memoryPool{h.collector.old, true, p.derived(func() float64 { return h.old() + h.eden }), &h.touched, h.size})
	}
	edenLimit, survivorLimit := -1.0, -1.0
	if h.collector != &g1 {
		edenLimit, survivorLimit = h.edenLimit(), h.edenLimit()/8
	}
	oldCommitted := p.derived(func() float64 { return clamp(h.touched-h.edenSize-h.survivor, h.old(), h.oldLimit) })
	return append(pools,
		memoryPool{h.collector.eden, true, &h.eden, &h.edenSize, edenLimit},
		memoryPool{h.collector.survivor, true, &h.survivor, &h.survivor, survivorLimit},
		memoryPool{h.collector.old, true, p.derived(h.old), oldCommitted, h.oldLimit},
	)
}

type gcBean struct {
	name, action string
	*timer
}

func gcBeans(process *process) []gcBean {
	h := &process.heap
	if h.collector == &zgc {
		return []gcBean{{h.young, "end of GC pause", &h.youngs}, {h.full, "end of GC cycle", &h.fulls}}
	}
	beans := []gcBean{{h.young, "end of minor GC", &h.youngs}, {h.full, "end of major GC", &h.fulls}}
	if h.collector == &g1 && process.workload.jdk >= 21 {
		beans = append(beans, gcBean{"G1 Concurrent GC", "end of concurrent GC pause", &h.remarks})
	}
	return beans
}

type threadState struct {
	name  string
	count *float64
}

func threadStates(p *process) []threadState {
	return []threadState{{"runnable", &p.runnable}, {"blocked", &p.blocked}, {"waiting", &p.waiting}, {"timed_waiting", &p.timedWaiting}}
}

func (w *world) micrometerPage(r *replica) *page {
	p, process := w.scrapedPage(r, 1), r.process
	for _, pool := range memoryPools(p, process) {
		labels := []string{"area", pool.area("nonheap"), "id", pool.name}
		p.gauge("jvm_memory_used_bytes", pool.used, labels...)
		p.gauge("jvm_memory_committed_bytes", pool.committed, labels...)
		p.gauge("jvm_memory_max_bytes", fixed(pool.limit), labels...)
	}
	for _, gc := range gcBeans(process) {
		name := "jvm_gc_pause_seconds"
		if gc.name == zgc.full {
			name = "jvm_gc_concurrent_phase_time_seconds"
		}
		p.onceUsed(p.summary, name, gc.timer, "gc", gc.name, "action", gc.action)
	}
	p.gauge("jvm_gc_live_data_size_bytes", &process.heap.afterGC)
	p.gauge("jvm_gc_max_data_size_bytes", &process.heap.oldLimit)
	p.counter("jvm_gc_memory_allocated_bytes_total", "", &process.heap.allocated)
	p.counter("jvm_compilation_time_ms_total", "", p.derived(func() float64 { return 1000 * process.compileSeconds }))
	p.gauge("jvm_buffer_memory_used_bytes", &process.direct, "id", "direct")
	p.gauge("jvm_classes_loaded_classes", &process.classes)
	p.gauge("jvm_threads_live_threads", &process.threads)
	for _, state := range threadStates(process) {
		p.gauge("jvm_threads_states_threads", state.count, "state", strings.ReplaceAll(state.name, "_", "-"))
	}
	p.gauge("process_cpu_usage", &process.cpuShare)
	p.gauge("system_cpu_count", fixed(w.cpus))
	p.gauge("process_files_open_files", &process.files)
	p.gauge("process_files_max_files", fixed(w.fileLimit))
	p.gauge("process_start_time_seconds", fixed(w.startTime(r)))

	p.onceUsed(p.summary, "http_server_requests_seconds", &process.succeeded, "uri", "/api", "status", "200")
	p.onceUsed(p.summary, "http_server_requests_seconds", &process.failed, "uri", "/api", "status", "500")
	p.onceUsed(p.summary, "http_server_requests_seconds", &process.probes, "uri", "/actuator/health", "status", "200")
	if w.showsCalls {
		p.onceUsed(p.summary, "http_client_requests_seconds", &process.called, "client_name", "backend", "status", "200")
	}
	if w.showsConnections {
		p.gauge("hikaricp_connections_active", &process.usedConnections, "pool", "HikariPool-1")
		p.gauge("hikaricp_connections_pending", &process.pendingConnections, "pool", "HikariPool-1")
		p.gauge("hikaricp_connections_max", fixed(w.connections), "pool", "HikariPool-1")
	}
	if w.showsWorkers {
		p.gauge("tomcat_threads_busy_threads", &process.busyWorkers, "name", "http-nio-8080")
		p.gauge("tomcat_threads_config_max_threads", fixed(w.workers), "name", "http-nio-8080")
	}
	return p
}

func (w *world) agentPage(r *replica) *page {
	version := []string{"service.version", fmt.Sprintf("1.%d", r.release.number)}
	p := newPage("io.opentelemetry.runtime-telemetry-java8", append(w.identity(r, namespace+"."+r.name+"."+containerName), version...)...)
	process := r.process
	p.start = pcommon.NewTimestampFromTime(w.timeAt(process.born + r.phase))
	for _, pool := range memoryPools(p, process) {
		labels := []string{"jvm.memory.type", pool.area("non_heap"), "jvm.memory.pool.name", pool.name}
		p.level("jvm.memory.used", "By", pool.used, labels...)
		p.level("jvm.memory.committed", "By", pool.committed, labels...)
		if pool.limit > 0 {
			p.level("jvm.memory.limit", "By", fixed(pool.limit), labels...)
		}
		if pool.name == w.collector.old {
			p.level("jvm.memory.used_after_last_gc", "By", &process.heap.afterGC, labels...)
		}
	}
	for _, gc := range gcBeans(process) {
		p.onceUsed(p.histogram, "jvm.gc.duration", gc.timer, "jvm.gc.name", gc.name, "jvm.gc.action", gc.action)
	}
	for _, state := range threadStates(process) {
		p.level("jvm.thread.count", "{thread}", state.count, "jvm.thread.state", state.name)
	}
	p.level("jvm.class.count", "{class}", &process.classes)
	p.counter("jvm.cpu.time", "s", &process.cpuSeconds)
	p.level("jvm.cpu.count", "{cpu}", fixed(w.cpus))
	if w.showsBuffers {
		p.level("jvm.buffer.memory.used", "By", &process.direct, "jvm.buffer.pool.name", "direct")
	}
	if w.showsFiles {
		p.level("jvm.file_descriptor.count", "{file_descriptor}", &process.files)
		p.level("jvm.file_descriptor.limit", "{file_descriptor}", fixed(w.fileLimit))
	}

	p.onceUsed(p.histogram, "http.server.request.duration", &process.succeeded, "http.route", "/api", "http.response.status_code", "200")
	p.onceUsed(p.histogram, "http.server.request.duration", &process.failed, "http.route", "/api", "http.response.status_code", "500")
	p.onceUsed(p.histogram, "http.server.request.duration", &process.probes, "http.route", "/health", "http.response.status_code", "200")
	if w.showsCalls {
		p.onceUsed(p.histogram, "http.client.request.duration", &process.called, "http.response.status_code", "200")
	}
	if w.showsConnections {
		p.level("db.client.connections.usage", "{connections}", &process.usedConnections, "pool.name", "HikariPool-1", "state", "used")
		p.level("db.client.connections.pending_requests", "{requests}", &process.pendingConnections, "pool.name", "HikariPool-1")
		p.level("db.client.connections.max", "{connections}", fixed(w.connections), "pool.name", "HikariPool-1")
	}
	if w.showsWorkers {
		p.level("tomcat.thread.busy.count", "{thread}", &process.busyWorkers, "tomcat.thread.pool.name", "http-nio-8080")
		p.level("tomcat.thread.limit", "{thread}", fixed(w.workers), "tomcat.thread.pool.name", "http-nio-8080")
	}
	return p
}

// jmxPage is that of the JMX exporter's agent, 1.x.
func (w *world) jmxPage(r *replica) *page {
	p, process := w.scrapedPage(r, 1), r.process
	pools := memoryPools(p, process)
	for _, pool := range pools {
		p.gauge("jvm_memory_pool_used_bytes", pool.used, "pool", pool.name)
		p.gauge("jvm_memory_pool_committed_bytes", pool.committed, "pool", pool.name)
		p.gauge("jvm_memory_pool_max_bytes", fixed(pool.limit), "pool", pool.name)
	}
	for _, area := range []string{"heap", "nonheap"} {
		p.gauge("jvm_memory_used_bytes", p.derived(func() (used float64) {
			for _, pool := range pools {
				if pool.area("nonheap") == area {
					used += *pool.used
				}
			}
			return used
		}), "area", area)
	}
	p.gauge("jvm_memory_max_bytes", &process.heap.size, "area", "heap")
	p.gauge("jvm_memory_pool_collection_used_bytes", &process.heap.afterGC, "pool", w.collector.old)
	for _, gc := range gcBeans(process) {
		p.summary("jvm_gc_collection_seconds", gc.timer, "gc", gc.name)
	}
	p.counter("jvm_compilation_time_seconds_total", "", &process.compileSeconds)
	p.gauge("jvm_buffer_pool_used_bytes", &process.direct, "pool", "direct")
	p.gauge("jvm_classes_currently_loaded", &process.classes)
	p.gauge("jvm_threads_current", &process.threads)
	p.gauge("jvm_threads_deadlocked", &process.deadlocked)
	for _, state := range threadStates(process) {
		p.gauge("jvm_threads_state", state.count, "state", strings.ToUpper(state.name))
	}
	p.counter("process_cpu_seconds_total", "", &process.cpuSeconds)
	p.gauge("process_open_fds", &process.files)
	p.gauge("process_max_fds", fixed(w.fileLimit))
	p.gauge("process_resident_memory_bytes", &process.resident)
	p.gauge("process_start_time_seconds", fixed(w.startTime(r)))
	return p
}
