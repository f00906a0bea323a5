package dialect

import "github.com/foreshock/foreshock/internal/sample"

// all lists every dialect that is recognised.
var all = []*Dialect{
	&semconvJVM, &unreadableJVM,
	&semconvContainer, &containerSpec,
	&deployment, &statefulSet,
}

var semconvJVM = Dialect{Kind: sample.JVM, rules: []Rule{
	{name: "jvm.cpu.time", unit: seconds, Form: Counter, terms: into(sample.CPU)},
	{name: "jvm.cpu.recent_utilization", unit: ratio, terms: into(cpuShare)},
	{name: "jvm.cpu.count", Form: Nonzero, terms: into(sample.CPUCount)},

	{name: "jvm.memory.used", unit: bytes, by: semconvPools(pool.used)},
	{name: "jvm.memory.committed", unit: bytes, by: semconvPools(pool.committed)},
	{name: "jvm.memory.limit", unit: bytes, Form: Nonzero, by: semconvPools(pool.limit)},
	{name: "jvm.memory.used_after_last_gc", unit: bytes, Form: Nonzero, by: semconvPools(pool.afterGC)},
	{name: "jvm.buffer.memory.used", unit: bytes, by: directPool(sample.DirectUsed)},
	{name: "jvm.buffer.memory.usage", unit: bytes, by: directPool(sample.DirectUsed)},
	{name: "jvm.class.count", terms: into(sample.Classes)},

	{name: "jvm.gc.duration", unit: seconds, Form: Timer, Sporadic: true, by: []selector{{"jvm.gc.name", collectors}}, terms: pauses},
	{name: "jvm.thread.count", Sporadic: true, by: []selector{{"jvm.thread.state", threadStates}}, terms: into(sample.Threads)},
	{name: "jvm.file_descriptor.count", terms: into(sample.OpenFiles)},
	{name: "jvm.file_descriptor.limit", Form: Nonzero, terms: into(sample.OpenFilesLimit)},

	{name: "http.server.request.duration", unit: seconds, Form: Timer, Sporadic: true, Auxiliary: true, terms: requests},
	{name: "process.memory.usage", unit: bytes, Auxiliary: true, terms: into(sample.MemoryResident)},
	{name: "process.start_time", unit: seconds, Form: Nonzero, Auxiliary: true, terms: into(StartTime)},
	{name: "process.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}

// unreadableJVM is what Foreshock's own receiver says of a JVM it cannot read.
var unreadableJVM = Dialect{Kind: sample.JVM, ProblemKey: "reason", rules: []Rule{
	{name: "foreshock.jvm.unreadable", unit: ratio, Form: Nonzero, Sporadic: true, terms: into(unreadable)},
}}

// cAdvisor uses some of these names too, but also for pod totals and system
// cgroups. Its rows have an "id".
var semconvContainer = Dialect{Kind: sample.Container, unless: "id", rules: []Rule{
	{name: "container.cpu.time", unit: seconds, Form: Counter, terms: into(sample.CPU)},
	{name: "container.cpu.usage", terms: into(sample.CPU)},
	{name: "container.memory.working_set", unit: bytes, terms: into(sample.MemoryWorkingSet)},
	{name: "container.memory.rss", unit: bytes, terms: into(sample.MemoryResident)},
	{name: "container.cpu.throttling_data.periods", Form: Counter, Auxiliary: true, terms: into(periods)},
	{name: "container.cpu.throttling_data.throttled_periods", Form: Counter, Auxiliary: true, terms: into(throttledPeriods)},
	{name: "container.uptime", unit: seconds, Auxiliary: true, terms: into(Uptime)},
}}

// containerSpec is apart from semconvContainer because it usually comes from
// the cluster, at its own pace. Values in force come before values asked for.
var containerSpec = Dialect{Kind: sample.Container, rules: []Rule{
	{name: "k8s.container.cpu.limit.current", Form: Nonzero, Auxiliary: true, terms: into(sample.CPULimit)},
	{name: "k8s.container.cpu.limit.desired", Form: Nonzero, Auxiliary: true, terms: into(sample.CPULimit)},
	{name: "k8s.container.cpu.limit", Form: Nonzero, Auxiliary: true, terms: into(sample.CPULimit)},
	{name: "k8s.container.cpu_limit", Form: Nonzero, Auxiliary: true, terms: into(sample.CPULimit)},

	{name: "k8s.container.cpu.request.current", Form: Nonzero, Auxiliary: true, terms: into(sample.CPURequest)},
	{name: "k8s.container.cpu.request.desired", Form: Nonzero, Auxiliary: true, terms: into(sample.CPURequest)},
	{name: "k8s.container.cpu.request", Form: Nonzero, Auxiliary: true, terms: into(sample.CPURequest)},
	{name: "k8s.container.cpu_request", Form: Nonzero, Auxiliary: true, terms: into(sample.CPURequest)},

	{name: "k8s.container.memory.limit.current", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
	{name: "k8s.container.memory.limit.desired", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
	{name: "k8s.container.memory.limit", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
	{name: "k8s.container.memory_limit", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},

	{name: "k8s.container.memory.request.current", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryRequest)},
	{name: "k8s.container.memory.request.desired", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryRequest)},
	{name: "k8s.container.memory.request", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryRequest)},
	{name: "k8s.container.memory_request", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryRequest)},

	{name: "k8s.container.restart.count", Auxiliary: true, terms: into(sample.Restarts)},
	{name: "k8s.container.restarts", Auxiliary: true, terms: into(sample.Restarts)},
}}

var deployment = Dialect{Controller: "Deployment", rules: []Rule{
	{name: "k8s.deployment.pod.desired", terms: into(Desired)},
	{name: "k8s.deployment.desired", terms: into(Desired)},
	{name: "k8s.deployment.pod.available", terms: into(Ready)},
	{name: "k8s.deployment.available", terms: into(Ready)},
}}

var statefulSet = Dialect{Controller: "StatefulSet", rules: []Rule{
	{name: "k8s.statefulset.pod.desired", terms: into(Desired)},
	{name: "k8s.statefulset.desired_pods", terms: into(Desired)},
	{name: "k8s.statefulset.pod.ready", terms: into(Ready)},
	{name: "k8s.statefulset.ready_pods", terms: into(Ready)},
}}

var requests = []Term{
	{Slot: Slot(sample.Requests), Count: 1},
	{Slot: Slot(sample.RequestTime), Value: 1},
}

// semconvPools selects by pool, and for an unknown pool by its area.
func semconvPools(terms func(pool) []Term) []selector {
	return []selector{
		byPool("jvm.memory.pool.name", pools, terms),
		byPool("jvm.memory.type", areas, terms),
	}
}

func directPool(f sample.Feature) []selector {
	return []selector{{"jvm.buffer.pool.name", map[string][]Term{"direct": into(f)}}}
}
