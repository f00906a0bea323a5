package fakejvm

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// Cluster appends what cAdvisor and kube-state-metrics say of the fleet's pods
// as they were last read. Both name their subjects only on the points.
func (f Fleet) Cluster(md pmetric.Metrics, at time.Time) {
	kubelet, state := target(md, at, "kubelet"), target(md, at, "kube-state-metrics")
	for _, j := range f {
		pod := []string{"namespace", j.Namespace, "pod", j.Instance}
		container := func(more ...string) []string { return append(append(more, pod...), "container", "app") }
		cgroup := container("id", "/kubepods/"+j.Namespace+"/"+j.Instance)
		kubelet.sum("container_cpu_usage_seconds_total", "", true, j.cpu, cgroup...)
		kubelet.sum("container_memory_working_set_bytes", "", false, j.resident(), cgroup...)
		state.sum("kube_pod_container_resource_requests", "", false, j.CPULimit, container("resource", "cpu")...)
		state.sum("kube_pod_info", "", false, 1, append(pod, "node", "node-1", "host_ip", "10.0.0.1", "created_by_kind", "ReplicaSet", "created_by_name", j.Workload+"-7d9c6b5f4")...)
	}
}

// Deployment appends what kube-state-metrics says of a Deployment.
func Deployment(md pmetric.Metrics, at time.Time, namespace, name string, replicas float64) {
	target(md, at, "kube-state-metrics").sum("kube_deployment_spec_replicas", "", false, replicas, "namespace", namespace, "deployment", name)
}

func target(md pmetric.Metrics, at time.Time, job string) writer {
	resource := md.ResourceMetrics().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", job)
	resource.Resource().Attributes().PutStr("service.instance.id", job+":8080")
	return writer{metrics: resource.ScopeMetrics().AppendEmpty().Metrics(), now: pcommon.NewTimestampFromTime(at)}
}
