package dialect

import (
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// busy picks the states in which a processor is not free for more work. Time
// stolen by the hypervisor is one; waiting for a disk is not.
func busy(key string, terms []Term) []selector {
	return by(key, anyOf(terms, "user", "nice", "system", "interrupt", "irq", "softirq", "steal", "guest", "guest_nice"))
}

var hostmetrics = Dialect{Kind: topology.Node, rules: []Rule{
	{name: "system.cpu.time", unit: seconds, Form: Counter, by: append(busy("state", into(sample.CPU)), busy("cpu.mode", into(sample.CPU))...)},
	{name: "system.cpu.logical.count", Form: Nonzero, terms: into(sample.CPUCount)},
	{name: "system.cpu.time", unit: seconds, Form: Counter, where: conditions{"state": "idle", "cpu": present}, terms: tally(sample.CPUCount)},
	{name: "system.memory.limit", unit: bytes, Form: Nonzero, terms: into(sample.MemoryLimit)},
	{name: "system.memory.usage", unit: bytes, by: append(by("state", memoryStates(1)), by("system.memory.state", memoryStates(1))...)},
}}

// memoryStates are the ones that do not overlap.
func memoryStates(scale float64) cases {
	states := anyOf(scaled(sample.MemoryLimit, scale), "free", "cached", "buffered", "buffers")
	states["used"] = append(scaled(sample.MemoryLimit, scale), scaled(sample.MemoryWorkingSet, scale)...)
	return states
}

var kubeletNode = Dialect{Kind: topology.Node, rules: []Rule{
	{name: "k8s.node.cpu.time", unit: seconds, Form: Counter, terms: into(sample.CPU)},
	{name: "k8s.node.cpu.usage", terms: into(sample.CPU)},
	{name: "k8s.node.memory.working_set", unit: bytes, terms: into(sample.MemoryWorkingSet)},
	{name: "k8s.node.memory.available", unit: bytes, terms: into(memoryAvailable)},
}}

var cadvisorNode = Dialect{Kind: topology.Node, where: conditions{"id": "/"}, SeriesKeys: []string{"cpu"}, View: identity.Target, rules: append([]Rule{
	{name: "container_cpu_usage_seconds", Form: Counter, terms: into(sample.CPU)},
	{name: "container_memory_working_set", unit: bytes, terms: into(sample.MemoryWorkingSet)},
}, pressure("container")...)}

var cadvisorMachine = Dialect{Kind: topology.Node, SeriesKeys: []string{}, View: identity.Target, rules: []Rule{
	{name: "machine_cpu_cores", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},
	{name: "machine_memory", unit: bytes, Form: Nonzero, Auxiliary: true, terms: into(sample.MemoryLimit)},
}}

var nodeExporter = Dialect{Kind: topology.Node, SeriesKeys: []string{"cpu", "mode"}, View: identity.Target, rules: append([]Rule{
	{name: "node_cpu", unit: seconds, Form: Counter, by: busy("mode", into(sample.CPU))},
	{name: "node_cpu", unit: seconds, Form: Counter, by: by("mode", cases{"idle": tally(sample.CPUCount)})},
	{name: "node_memory_MemTotal", unit: bytes, Form: Nonzero, terms: into(sample.MemoryLimit)},
	{name: "node_memory_MemAvailable", unit: bytes, terms: into(memoryAvailable)},
	{name: "node_vmstat_oom_kill", Auxiliary: true, terms: into(sample.OOMKills)},
}, pressure("node")...)}

var hostNames = Dialect{View: identity.Uname, rules: []Rule{
	{name: "node_uname_info", terms: into(Custom)},
	{name: "netdata_info", terms: into(Custom)},
}}

// Netdata's values are rates already, and each of its collectors keeps its own time.
var (
	netdataCPU = Dialect{Kind: topology.Node, rules: []Rule{
		{name: "netdata_system_cpu_percentage_average", by: busy("dimension", scaled(sample.CPUShare, 0.01))},
		{name: "netdata_cpu_cpu_percentage_average", Auxiliary: true, by: by("dimension", cases{"user": tally(sample.CPUCount)})},
	}}
	netdataMemory = Dialect{Kind: topology.Node, rules: []Rule{
		{name: "netdata_system_ram_MiB_average", by: by("dimension", memoryStates(mebibyte))},
	}}
)
