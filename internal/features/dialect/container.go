package dialect

import (
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// semconvContainer is kubeletstats, docker_stats and foreshock_jvm. cAdvisor
// uses some of the same names, but also for pod totals and system cgroups.
var semconvContainer = Dialect{Kind: topology.Container, where: conditions{"id": absent, "image": absent, "metrics_path": absent}, rules: []Rule{
	{name: "container.cpu.time", unit: seconds, Form: Counter, terms: into(sample.CPU)},
	{name: "container.cpu.usage.total", also: []string{"container.cpu.usage.nanoseconds"}, unit: nanoseconds, Form: Counter, terms: into(sample.CPU)},
	{name: "container.cpu.usage", terms: into(Slot(sample.CPU), cpuUsage)},
	{name: "container.cpu.limit", Form: Nonzero, Auxiliary: true, terms: into(sample.CPULimit)},
	{name: "k8s.container.cpu_limit_utilization", unit: ratio, Auxiliary: true, terms: into(shareOfLimit)},
	{name: "k8s.container.cpu_request_utilization", unit: ratio, Auxiliary: true, terms: into(shareOfRequest)},
	{name: "container.cpu.throttling_data.periods", Form: Counter, Auxiliary: true, terms: into(periods)},
	{name: "container.cpu.throttling_data.throttled_periods", Form: Counter, Auxiliary: true, terms: into(throttledPeriods)},

	{name: "container.memory.working_set", unit: bytes, terms: into(sample.MemoryWorkingSet)},
	{name: "container.memory.usage.total", unit: bytes, terms: into(sample.MemoryWorkingSet)},
	{name: "container.memory.total_rss", unit: bytes, terms: into(sample.MemoryResident)},
	{name: "container.memory.rss", unit: bytes, terms: into(sample.MemoryResident)},
	{name: "container.memory.anon", unit: bytes, terms: into(sample.MemoryResident)},
	{name: "container.memory.usage.limit", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
	{name: "container.memory.available", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(memoryAvailable)},

	{name: "container.pids.count", Auxiliary: true, terms: into(sample.Threads)},
	{name: "container.pids.limit", Form: Nonzero, Auxiliary: true, terms: into(sample.ThreadsLimit)},
	{name: "container.restarts", also: []string{"container.restarts.total"}, Auxiliary: true, terms: into(sample.Restarts)},
	{name: "container.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}

var cadvisor = Dialect{Kind: topology.Container, View: identity.Cgroup, SeriesKeys: []string{"cpu"}, Lingers: true, rules: append([]Rule{
	{name: "container_cpu_usage_seconds", Form: Counter, terms: into(sample.CPU)},
	{name: "container_cpu_cfs_periods", Form: Counter, Auxiliary: true, terms: into(periods)},
	{name: "container_cpu_cfs_throttled_periods", Form: Counter, Auxiliary: true, terms: into(throttledPeriods)},
	{name: "container_memory_working_set", unit: bytes, terms: into(sample.MemoryWorkingSet)},
	{name: "container_memory_rss", terms: into(sample.MemoryResident)},
	{name: "container_threads", Form: Nonzero, Auxiliary: true, terms: into(sample.Threads)},
	{name: "container_threads_max", Form: Nonzero, Auxiliary: true, terms: into(sample.ThreadsLimit)},
	{name: "container_oom_events", also: []string{"container_oom_events_total"}, Auxiliary: true, terms: into(sample.OOMKills)},
}, pressure("container")...)}

// pressure reads the time for which at least one task was stalled.
func pressure(prefix string) []Rule {
	rule := func(resource string, f sample.Feature) Rule {
		return Rule{name: prefix + "_pressure_" + resource + "_waiting_seconds", Form: Counter, Auxiliary: true, terms: into(f)}
	}
	return []Rule{rule("cpu", sample.CPUPressure), rule("memory", sample.MemoryPressure), rule("io", sample.IOPressure)}
}

// cadvisorSpec has the time of the scrape, while usage has that of cAdvisor's last look.
var cadvisorSpec = Dialect{Kind: topology.Container, View: identity.Cgroup, SeriesKeys: []string{}, Lingers: true, rules: []Rule{
	{name: "container_spec_cpu_quota", Form: Nonzero, Auxiliary: true, terms: into(quota)},
	{name: "container_spec_cpu_period", Form: Nonzero, Auxiliary: true, terms: into(quotaPeriod)},
	{name: "container_spec_memory_limit", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
	{name: "container_start_time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
}}

var netdataCgroup = Dialect{Kind: topology.Container, View: identity.NetdataCgroup, SeriesKeys: []string{"dimension"}, rules: []Rule{
	cgroupChart("cpu_percentage", anyOf(scaled(sample.CPU, 0.01), "user", "system")),
	cgroupChart("throttled_percentage", cases{"throttled": scaled(sample.Throttled, 0.01)}),
	cgroupChart("mem_MiB", anyOf(scaled(sample.MemoryResident, mebibyte), "rss", "anon")),
	cgroupChart("mem_usage_MiB", cases{"ram": scaled(sample.MemoryWorkingSet, mebibyte)}),
	cgroupChart("mem_usage_limit_MiB", anyOf(scaled(sample.MemoryLimit, mebibyte), "used", "available")),
}}

func cgroupChart(chart string, dimensions cases) Rule {
	return Rule{
		name: "netdata_cgroup_" + chart + "_average", also: []string{"netdata_k8s_cgroup_" + chart + "_average"},
		by: by("dimension", dimensions),
	}
}
