package sim

import (
	"fmt"
	"math"
)

// The pages of cAdvisor and kube-state-metrics.

const (
	namespace     = "prod"
	containerName = "app"
)

func (w *world) cadvisorPage(r *replica) *page {
	p, process := newPage(scrapeScope, "service.name", "kubelet", "service.instance.id", "node:10250"), r.process
	p.labels = []string{
		"namespace", namespace, "pod", r.name, "container", containerName,
		"id", fmt.Sprintf("/kubepods/burstable/pod%d/%.0f", r.serial, r.restarts), "image", fmt.Sprintf("%s:1.%d", w.name, r.release.number),
	}
	p.counter("container_cpu_usage_seconds_total", "", &process.cpuSeconds)
	if w.cpuQuota {
		p.counter("container_cpu_cfs_periods_total", "", &process.periods)
		p.counter("container_cpu_cfs_throttled_periods_total", "", &process.throttledPeriods)
	}
	p.gauge("container_memory_working_set_bytes", &process.workingSet)
	anonymous := &process.resident
	if w.isJVM() && w.collector == &zgc { // whose heap is shared memory
		anonymous = p.derived(func() float64 { return process.resident - process.heap.touched })
	}
	p.gauge("container_memory_rss", anonymous)
	p.gauge("container_start_time_seconds", fixed(math.Floor(w.startTime(r))))
	if w.isJVM() && w.threadLimit < 32768 {
		p.gauge("container_threads", &process.threads)
		p.gauge("container_threads_max", fixed(w.threadLimit))
	}
	return p
}

func newStatePage(labels ...string) *page {
	p := newPage(scrapeScope, "service.name", "kube-state-metrics", "service.instance.id", "kube-state-metrics:8080")
	p.labels = append([]string{"namespace", namespace}, labels...)
	return p
}

func (w *world) statePage(r *replica) *page {
	p := newStatePage("pod", r.name, "container", containerName)
	p.gauge("kube_pod_container_resource_requests", fixed(w.cpus/2), "resource", "cpu", "unit", "core")
	if w.cpuQuota {
		p.gauge("kube_pod_container_resource_limits", fixed(w.cpus), "resource", "cpu", "unit", "core")
	}
	if !w.unlimited {
		p.gauge("kube_pod_container_resource_limits", fixed(r.release.memoryLimit), "resource", "memory", "unit", "byte")
	}
	p.counter("kube_pod_container_status_restarts_total", "", &r.restarts)
	if r.lastExit != "" {
		p.gauge("kube_pod_container_status_last_terminated_reason", fixed(1), "reason", r.lastExit)
	}
	return p
}

func (w *world) deploymentPage(*replica) *page {
	p := newStatePage("deployment", w.name)
	p.gauge("kube_deployment_spec_replicas", p.derived(func() float64 { return float64(w.wanted) }))
	p.gauge("kube_deployment_status_replicas_available", p.derived(func() (ready float64) {
		for _, r := range w.replicas {
			if r.isReady(w.t) {
				ready++
			}
		}
		return ready
	}))
	return p
}
