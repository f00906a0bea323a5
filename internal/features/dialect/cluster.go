package dialect

import (
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// The k8s_cluster receiver, under its own names and the semantic conventions'.

// containerSpec is apart from semconvContainer because it usually comes from
// the cluster, at its own pace. Values in force come before values asked for.
var containerSpec = Dialect{Kind: topology.Container, rules: []Rule{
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

// A ReplicaSet counts where its owner does not, as an Argo Rollout's.
var replicaSet = Dialect{Controller: "ReplicaSet", rules: []Rule{
	{name: "k8s.replicaset.pod.desired", terms: into(Desired)},
	{name: "k8s.replicaset.desired", terms: into(Desired)},
	{name: "k8s.replicaset.pod.available", terms: into(Ready)},
	{name: "k8s.replicaset.available", terms: into(Ready)},
}}

var statefulSet = Dialect{Controller: "StatefulSet", rules: []Rule{
	{name: "k8s.statefulset.pod.desired", terms: into(Desired)},
	{name: "k8s.statefulset.desired_pods", terms: into(Desired)},
	{name: "k8s.statefulset.pod.ready", terms: into(Ready)},
	{name: "k8s.statefulset.ready_pods", terms: into(Ready)},
}}

var daemonSet = Dialect{Controller: "DaemonSet", rules: []Rule{
	{name: "k8s.daemonset.node.desired_scheduled", terms: into(Desired)},
	{name: "k8s.daemonset.desired_scheduled_nodes", terms: into(Desired)},
	{name: "k8s.daemonset.node.ready", terms: into(Ready)},
	{name: "k8s.daemonset.ready_nodes", terms: into(Ready)},
}}

var job = Dialect{Controller: "Job", rules: []Rule{
	{name: "k8s.job.pod.active", terms: into(Desired)},
	{name: "k8s.job.active_pods", terms: into(Desired)},
}}

var nodeSpec = Dialect{Kind: topology.Node, rules: []Rule{
	{name: "k8s.node.cpu.allocatable", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},
	{name: "k8s.node.allocatable_cpu", Form: Nonzero, Auxiliary: true, terms: into(sample.CPUCount)},
}}

// kube-state-metrics.

var kubeContainer = Dialect{Kind: topology.Container, View: identity.KubeContainer, SeriesKeys: []string{"resource"}, rules: []Rule{
	{name: "kube_pod_container_resource_limits", Form: Nonzero, Auxiliary: true, by: resources(sample.CPULimit, sample.MemoryLimit)},
	{name: "kube_pod_container_resource_requests", Form: Nonzero, Auxiliary: true, by: resources(sample.CPURequest, sample.MemoryRequest)},
	{name: "kube_pod_container_status_restarts", also: []string{"kube_pod_container_status_restarts_total"}, Auxiliary: true, terms: into(sample.Restarts)},
}}

// A native sidecar is an init container that goes on running.
var kubeInitContainer = Dialect{Kind: topology.Container, View: identity.KubeContainer, SeriesKeys: []string{"resource"}, InitContainer: true, rules: []Rule{
	{name: "kube_pod_init_container_resource_limits", Form: Nonzero, Auxiliary: true, by: resources(sample.CPULimit, sample.MemoryLimit)},
	{name: "kube_pod_init_container_resource_requests", Form: Nonzero, Auxiliary: true, by: resources(sample.CPURequest, sample.MemoryRequest)},
	{name: "kube_pod_init_container_status_restarts", also: []string{"kube_pod_init_container_status_restarts_total"}, Auxiliary: true, terms: into(sample.Restarts)},
}}

var kubeExit = Dialect{Kind: topology.Container, View: identity.KubeExit, SeriesKeys: []string{}, rules: []Rule{
	{name: "kube_pod_container_status_last_terminated_reason", Form: Nonzero, Auxiliary: true, terms: into(Custom)},
}}

var kubeInitExit = Dialect{Kind: topology.Container, View: identity.KubeExit, SeriesKeys: []string{}, InitContainer: true, rules: []Rule{
	{name: "kube_pod_init_container_status_last_terminated_reason", Form: Nonzero, Auxiliary: true, terms: into(Custom)},
}}

var kubeReplicaSetOwner = Dialect{View: identity.KubeReplicaSet, rules: []Rule{
	{name: "kube_replicaset_owner", terms: into(Custom)},
}}

var kubePod = Dialect{View: identity.KubePod, rules: []Rule{
	{name: "kube_pod_info", terms: into(Custom)},
	{name: "kube_pod_owner", terms: into(Custom)},
}}

var kubeNode = Dialect{Kind: topology.Node, View: identity.KubeNode, SeriesKeys: []string{"resource"}, rules: []Rule{
	{name: "kube_node_status_capacity", Form: Nonzero, Auxiliary: true, by: resources(sample.CPUCount, sample.MemoryLimit)},
}}

var (
	kubeDeployment  = kubeController("Deployment", "deployment", "kube_deployment_spec_replicas", "kube_deployment_status_replicas_available")
	kubeReplicaSet  = kubeController("ReplicaSet", "replicaset", "kube_replicaset_spec_replicas", "kube_replicaset_status_ready_replicas")
	kubeStatefulSet = kubeController("StatefulSet", "statefulset", "kube_statefulset_replicas", "kube_statefulset_status_replicas_ready")
	kubeDaemonSet   = kubeController("DaemonSet", "daemonset", "kube_daemonset_status_desired_number_scheduled", "kube_daemonset_status_number_ready")
	kubeJob         = kubeController("Job", "job_name", "kube_job_status_active", "kube_job_status_ready")
)

func kubeController(kind, label, desired, ready string) Dialect {
	return Dialect{Controller: kind, View: identity.KubeController(kind, label), SeriesKeys: []string{}, rules: []Rule{
		{name: desired, terms: into(Desired)},
		{name: ready, terms: into(Ready)},
	}}
}

// scrape is what Prometheus itself says of each target.
var scrape = Dialect{Kind: topology.JVM, rules: []Rule{
	{name: "up", Auxiliary: true, terms: into(sample.Up)},
}}

func resources(cpu, memory sample.Feature) []selector {
	return by("resource", cases{"cpu": into(cpu), "memory": into(memory)})
}
