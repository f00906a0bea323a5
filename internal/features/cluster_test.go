package features_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// The targets of a kube-prometheus-stack, as the Collector's Prometheus receiver describes them.
const (
	kubelet   = "service.name=kubelet,service.instance.id=10.0.0.1:10250"
	kubeState = "service.name=kube-state-metrics,service.instance.id=10.1.0.9:8080,k8s.namespace.name=monitoring,k8s.pod.name=ksm-0,k8s.node.name=other"
	apiRow    = "namespace=prod,pod=api-7d9c6b5f4-x2k4z"
)

// cgroup is cAdvisor's usage rows for a cgroup that has used so many seconds of CPU.
func cgroup(labels string, cpuSeconds, memory float64) []reading {
	return []reading{
		counterOf("container_cpu_usage_seconds_total", cpuSeconds, labels, "cpu=total"),
		gauge("container_memory_working_set_bytes", memory, labels), gauge("container_memory_rss", memory/2, labels),
		gauge("container_threads_max", 500, labels),
	}
}

func scraped(target string, seconds float64, rows ...[]reading) []reading {
	return measured(target, offline, at(seconds), slices.Concat(rows...)...)
}

func byName(samples []sample.Sample) map[string]sample.Sample {
	named := map[string]sample.Sample{}
	for _, s := range samples {
		named[s.Entity.Name] = s
	}
	return named
}

func TestJVMContainerNodeAndClusterStateMeet(t *testing.T) {
	const app = apiRow + ",container=app"
	f := newFeed(t)
	var got map[string]sample.Sample
	for now := 0.0; now <= 60; now += 30 {
		got = byName(f.add(
			scraped("service.name=node-exporter,service.instance.id=10.0.0.1:9100", now, []reading{
				counterOf("node_cpu_seconds_total", now/2, "cpu=0,mode=user"), counterOf("node_cpu_seconds_total", now/2, "cpu=0,mode=idle"),
				counterOf("node_cpu_seconds_total", now/4, "cpu=1,mode=system"), counterOf("node_cpu_seconds_total", now/4, "cpu=1,mode=iowait"),
				counterOf("node_cpu_seconds_total", now/2, "cpu=1,mode=idle"),
				gauge("node_memory_MemTotal_bytes", 8000), gauge("node_memory_MemAvailable_bytes", 5000), gauge("node_uname_info", 1, "nodename=short"),
			}),
			scraped(kubeState, now, []reading{
				gauge("kube_pod_info", 1, apiRow, "node=n1.internal,host_ip=10.0.0.1,created_by_kind=ReplicaSet,created_by_name=web-7d9c6b5f4"),
				gauge("kube_pod_container_resource_requests", 0.25, app, "resource=cpu,uid=new"),
				gauge("kube_pod_container_resource_requests", 0.25, app, "resource=cpu,uid=old"),
				gauge("kube_pod_container_resource_limits", 1, app, "resource=ephemeral_storage"),
				counterOf("kube_pod_container_status_restarts_total", 2, "namespace=monitoring,exported_namespace=prod,pod=ksm-0,exported_pod=api-7d9c6b5f4-x2k4z,exported_container=app"),
			}),
			scraped(kubelet, now-7, cgroup(app+",id=/kubepods/a", 100+now/5, 400), cgroup("id=/", 100+now, 9)),
			scraped(kubelet, now, []reading{
				gauge("container_spec_cpu_quota", 50_000, app, "id=/kubepods/a"), gauge("container_spec_cpu_period", 100_000, app, "id=/kubepods/a"),
				gauge("container_spec_memory_limit_bytes", 512, app, "id=/kubepods/a"),
			}),
			scraped("service.name=kubernetes-pods,service.instance.id=10.1.0.2:80", now+1, []reading{
				gauge("jvm_memory_used_bytes", 100, app, "area=heap,id=G1 Old Gen,service=api"),
				gauge("jvm_memory_used_bytes", 100, app, "area=heap,id=G1 Old Gen,service=api-headless"),
				counterOf("process_cpu_seconds_total", now, apiRow, "container=proxy"),
			})))
	}
	assert.Equal(t, 3, f.Stats().Entities)
	jvm, container, node := got["api-7d9c6b5f4-x2k4z"], got["api-7d9c6b5f4-x2k4z/app"], got["n1.internal"]
	shared := values{
		sample.CPURequest: 0.25, sample.CPULimit: 0.5, sample.MemoryLimit: 512, sample.MemoryWorkingSet: 400, sample.Restarts: 2, sample.ThreadsLimit: 500,
	}
	for _, s := range []sample.Sample{jvm, container} {
		assert.Equal(t, topology.Workload{Namespace: "prod", Name: "web"}, s.Entity.Workload)
		assert.Equal(t, "n1.internal", s.Node)
		requireValues(t, shared, s)
	}
	requireValues(t, values{sample.HeapUsed: 100, sample.CPU: absent}, jvm)
	requireValues(t, values{sample.CPU: 0.2, sample.MemoryResident: 200}, container)
	assert.Equal(t, topology.Node, node.Entity.Kind)
	requireValues(t, values{sample.CPUCount: 2, sample.MemoryLimit: 8000}, node)
}

func TestOneScrapeJobIsNotOneWorkload(t *testing.T) {
	got := newFeed(t).add(scraped("service.name=kubernetes-pods", 0, []reading{
		gauge("jvm_threads_current", 1, apiRow), gauge("jvm_threads_current", 1, "namespace=prod,pod=db-0"),
		gauge("jvm_threads_live_threads", 1, "namespace=prod,pod=x-0,application=cart"),
	}))
	var names []string
	for _, s := range got {
		names = append(names, s.Entity.Workload.Name)
	}
	assert.Equal(t, []string{"api", "db", "cart"}, names)
}

func TestPodTotalsAndDeadContainersChangeNothing(t *testing.T) {
	const app = apiRow + ",container=app"
	started := func(id string, seconds float64) []reading {
		return []reading{gauge("container_start_time_seconds", float64(at(seconds).Unix()), app, "id="+id)}
	}
	run := func(noise func(now float64) []reading) (samples []sample.Sample) {
		f := newFeed(t)
		for now := 0.0; now < 100; now += 10 {
			samples = append(samples, f.add(scraped(kubelet, now, noise(now), cgroup(app+",id=/live", now/2, 400), started("/live", -60)))...)
		}
		return samples
	}
	want := run(func(float64) []reading { return nil })
	require.Len(t, want, 10)
	for name, noise := range map[string]func(now float64) []reading{
		"pod total": func(now float64) []reading { return cgroup(apiRow+",id=/pod", now, 500) },
		"sandboxes": func(now float64) []reading {
			return append(cgroup(apiRow+",container=POD,id=/a", now, 1), cgroup(apiRow+",image=pause,name=b,id=/b", now, 1)...)
		},
		"system cgroup": func(now float64) []reading { return cgroup("id=/system.slice,namespace=kube-system", now, 9) },
		"replaced":      func(float64) []reading { return append(cgroup(app+",id=/dead", 900, 77), started("/dead", -600)...) },
		"emptied":       func(float64) []reading { return cgroup(app+",id=/dead", 900, 0) },
		"pod that is done": func(float64) []reading {
			return cgroup("namespace=prod,pod=api-7d9c6b5f4-zzzzz,container=app,id=/done", 900, 0)
		},
	} {
		t.Run(name, func(t *testing.T) { requireSameSamples(t, want, run(noise)) })
	}
}

func TestARestartedContainerTakesOverFromItsLingeringRows(t *testing.T) {
	const app = apiRow + ",container=app"
	f := newFeed(t)
	f.one(scraped(kubelet, 0, cgroup(app+",id=/old", 900, 500)))
	f.one(scraped(kubelet, 10, cgroup(app+",id=/old", 905, 500)))
	for now := 20.0; now <= 40; now += 10 {
		got := f.one(scraped(kubelet, now, cgroup(app+",id=/old", 905, 500), cgroup(app+",id=/new", now/10, 40)))
		requireValues(t, values{sample.MemoryWorkingSet: 40}, got)
	}
}

func TestACrashLoopPlayedFromHistoryIsFollowedToItsEnd(t *testing.T) {
	f := newFeed(t)
	for run := range 2000 { // all arrive at once, so none falls silent
		rows := scraped(kubelet, float64(60*run), cgroup(fmt.Sprint(apiRow, ",container=app,id=/", run), 1, float64(1+run)))
		got := f.Add(request(rows), at(1e6)).Samples
		require.Len(t, got, 1)
		requireValues(t, values{sample.MemoryWorkingSet: float64(1 + run)}, got[0])
	}
}

func TestOtherProducersOfContainersAndNodes(t *testing.T) {
	const mib = 1 << 20
	netdata := func(chart, labels string, dimensions map[string]float64) (rows []reading) {
		for dimension, value := range dimensions {
			rows = append(rows, gauge("netdata_"+chart+"_average", value, labels, "dimension="+dimension))
		}
		return rows
	}
	for name, test := range map[string]struct {
		resource string
		rows     func(now float64) []reading
		entity   string // kind, workload and name
		want     values
	}{
		"cAdvisor under plain Docker": {"service.name=cadvisor,service.instance.id=h:8080", func(now float64) []reading {
			return cgroup("name=shop-web-1,container_label_com_docker_compose_service=web,id=/docker/"+strings.Repeat("a", 64), now, 8)
		}, "container web h/shop-web-1/container", values{sample.CPU: 1, sample.MemoryWorkingSet: 8}},

		"cAdvisor before Kubernetes 1.16": {kubelet, func(now float64) []reading {
			const row = "namespace=a,pod_name=db-0,container_name=db,id=/x"
			return []reading{
				counterOf("container_cpu_usage_seconds_total", now, row, "cpu=cpu00"), counterOf("container_cpu_usage_seconds_total", now, row, "cpu=cpu01"),
				counterOf("container_cpu_cfs_periods_total", 10*now, row), counterOf("container_cpu_cfs_throttled_periods_total", now, row),
			}
		}, "container a/db db-0/db", values{sample.CPU: 2, sample.Throttled: 0.1}},

		"cAdvisor's root": {kubelet, func(now float64) []reading {
			return append(cgroup("id=/,node=n1", 3*now, 70), gauge("machine_cpu_cores", 8, "node=n1"), gauge("machine_memory_bytes", 100, "node=n1"))
		}, "node n1 n1", values{sample.CPU: 3, sample.CPUCount: 8, sample.MemoryWorkingSet: 70, sample.MemoryLimit: 100}},

		"kubeletstats": {apiContainer, func(now float64) []reading {
			uptime := counter("container.uptime", 10)
			uptime.delta = true
			return []reading{
				counter("container.cpu.time", now/5), gauge("container.cpu.usage", 0.21), gauge("k8s.container.cpu_request_utilization", 0.7),
				gauge("container.memory.working_set", 30), gauge("container.memory.available", 70), uptime,
			}
		}, "container prod/api api-7d9c6b5f4-x2k4z/app", values{sample.CPU: 0.2, sample.CPURequest: 0.3, sample.CPULimit: absent, sample.MemoryLimit: 100}},

		"kubeletstats' node": {"k8s.node.name=n1", func(now float64) []reading {
			return []reading{counter("k8s.node.cpu.time", now), gauge("k8s.node.memory.working_set", 30), gauge("k8s.node.memory.available", 70), gauge("k8s.node.allocatable_cpu", 4)}
		}, "node n1 n1", values{sample.CPU: 1, sample.CPUCount: 4, sample.MemoryWorkingSet: 30, sample.MemoryLimit: 100}},

		"docker_stats": {"container.id=abc,container.name=web", func(now float64) []reading {
			return []reading{
				in("ns", counter("container.cpu.usage.total", now*5e8)), gauge("container.cpu.utilization", 50), gauge("container.cpu.limit", 2),
				level("container.memory.usage.total", 30), level("container.memory.usage.limit", 100), level("container.memory.anon", 20),
			}
		}, "container web web/container", values{sample.CPU: 0.5, sample.CPULimit: 2, sample.MemoryWorkingSet: 30, sample.MemoryLimit: 100, sample.MemoryResident: 20}},

		"hostmetrics": {"host.name=h", func(now float64) []reading {
			return []reading{
				counterOf("system.cpu.time", now, "state=user"), counterOf("system.cpu.time", now, "state=wait"), counterOf("system.cpu.time", 2*now, "state=idle"),
				level("system.cpu.logical.count", 4), level("system.memory.usage", 30, "state=used"), level("system.memory.usage", 50, "state=free"),
				level("system.memory.usage", 20, "state=cached"), level("system.memory.usage", 5, "state=slab_reclaimable"),
			}
		}, "node h h", values{sample.CPU: 1, sample.CPUCount: 4, sample.MemoryWorkingSet: 30, sample.MemoryLimit: 100}},

		"node_exporter": {"service.name=node,service.instance.id=10.0.0.1:9100", func(now float64) []reading {
			return []reading{
				counterOf("node_cpu_seconds_total", now/4, "cpu=0,mode=user"), counterOf("node_cpu_seconds_total", now/4, "cpu=0,mode=steal"),
				counterOf("node_cpu_seconds_total", now/2, "cpu=0,mode=idle"),
				gauge("node_memory_MemTotal_bytes", 100), gauge("node_memory_MemAvailable_bytes", 70), gauge("node_uname_info", 1, "nodename=h"),
			}
		}, "node h h", values{sample.CPU: 0.5, sample.CPUCount: 1, sample.MemoryWorkingSet: 30, sample.MemoryLimit: 100}},

		"Netdata": {"service.name=netdata,service.instance.id=h:19999", func(float64) []reading {
			return slices.Concat(netdata("system_cpu_percentage", "", map[string]float64{"user": 20, "system": 5, "iowait": 9, "idle": 66}),
				netdata("cpu_cpu_percentage", "chart=cpu.cpu0", map[string]float64{"user": 0}), netdata("cpu_cpu_percentage", "chart=cpu.cpu1", map[string]float64{"user": 40}),
				netdata("system_ram_MiB", "", map[string]float64{"used": 3, "free": 5, "cached": 2}))
		}, "node h h", values{sample.CPU: 0.5, sample.CPUCount: 2, sample.MemoryWorkingSet: 3 * mib, sample.MemoryLimit: 10 * mib}},

		"Netdata's cgroups": {"service.name=netdata", func(float64) []reading {
			const pod = "k8s_namespace=a,k8s_pod_name=db-0,k8s_controller_kind=StatefulSet,k8s_controller_name=store"
			return slices.Concat(netdata("k8s_cgroup_cpu_percentage", pod+",k8s_container_name=db", map[string]float64{"user": 120, "system": 30}),
				netdata("k8s_cgroup_cpu_percentage", pod, map[string]float64{"user": 999}),
				netdata("k8s_cgroup_mem_usage_limit_MiB", pod+",k8s_container_name=db", map[string]float64{"used": 3, "available": 5}))
		}, "container a/store db-0/db", values{sample.CPU: 1.5, sample.MemoryLimit: 8 * mib}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeed(t)
			f.one(scraped(test.resource, 10, test.rows(10)))
			got := f.one(scraped(test.resource, 20, test.rows(20)))
			assert.Equal(t, test.entity, fmt.Sprint(got.Entity.Kind, " ", got.Entity.Workload, " ", got.Entity.Name))
			requireValues(t, test.want, got)
		})
	}
}

func TestEveryKindOfController(t *testing.T) {
	got := map[string]string{}
	for _, s := range newFeed(t).Add(request(
		scraped(kubeState, 0, []reading{
			gauge("kube_deployment_spec_replicas", 3, "namespace=a,deployment=web,pod=ksm-0"), gauge("kube_deployment_status_replicas_available", 2, "namespace=a,deployment=web"),
			gauge("kube_statefulset_replicas", 5, "namespace=a,statefulset=db"), gauge("kube_statefulset_status_replicas_ready", 4, "namespace=a,statefulset=db"),
			gauge("kube_daemonset_status_desired_number_scheduled", 7, "namespace=a,daemonset=logs"),
			gauge("kube_job_status_active", 1, "namespace=a,job_name=report-29012345"), gauge("kube_job_status_active", 1, "namespace=a,job_name=report-29012346"),
		}),
		scraped("k8s.namespace.name=a,k8s.deployment.name=web", 0, []reading{gauge("k8s.deployment.desired", 3), gauge("k8s.deployment.available", 2)}),
		scraped("k8s.namespace.name=b,k8s.daemonset.name=logs", 0, []reading{gauge("k8s.daemonset.desired_scheduled_nodes", 9), gauge("k8s.daemonset.ready_nodes", 8)}),
		scraped("k8s.namespace.name=b,k8s.job.name=import", 0, []reading{gauge("k8s.job.active_pods", 6)}),
	), offline).Scales {
		got[s.Workload.String()] = fmt.Sprint(s.Controller, " ", s.Desired, s.Ready)
	}
	assert.Equal(t, map[string]string{
		"a/web": "Deployment 3 2", "a/db": "StatefulSet 5 4", "a/logs": "DaemonSet 7 -1", "a/report": "Job 2 -1", "b/logs": "DaemonSet 9 8", "b/import": "Job 6 -1",
	}, got)
}

func TestTwoDeploymentsBehindOneServiceAddUp(t *testing.T) {
	f := newFeed(t)
	f.add(measured(shop+","+apiPod, booted, epoch, heap(1)), measured("service.name=shop,k8s.namespace.name=prod,k8s.pod.name=canary-7d9c6b5f4-x2k4z", booted, epoch, heap(1)))
	for now := 1.0; now < 30; now += 10 {
		scales := f.Add(request(scraped(kubeState, now, []reading{
			gauge("kube_deployment_spec_replicas", 9, "namespace=prod,deployment=api"), gauge("kube_deployment_spec_replicas", 1, "namespace=prod,deployment=canary"),
		})), offline).Scales
		assert.Equal(t, sample.Scale{Workload: topology.Workload{Namespace: "prod", Name: "shop"}, Time: at(now), Controller: "Deployment", Desired: 10, Ready: -1}, scales[len(scales)-1])
	}
}

func TestOneJVMUnderTwoServiceNames(t *testing.T) {
	micrometer := gauge("jvm.threads.live", 5)
	for name, test := range map[string]struct {
		first, second []reading
		jvms          int
	}{
		"two producers in a pod":      {measured("service.name=a,"+apiPod, booted, epoch, heap(1)), measured("service.name=b,"+apiPod, booted, epoch, micrometer), 1},
		"one process ID in a pod":     {measured("service.name=a,process.pid=7,"+apiPod, booted, epoch, heap(1)), measured("service.name=b,process.pid=7,"+apiPod, booted, epoch, heap(1)), 1},
		"one process ID on a host":    {measured(shop+",host.name=h,process.pid=4242", booted, epoch, heap(1)), measured("service.name=b,host.name=h,process.pid=4242", booted, epoch, heap(1)), 1},
		"two processes in a pod":      {measured("service.name=a,process.pid=7,"+apiPod, booted, epoch, heap(1)), measured("service.name=b,process.pid=8,"+apiPod, booted, epoch, heap(1)), 2},
		"each first in its container": {measured(shop+",host.name=h,process.pid=1", booted, epoch, heap(1)), measured("service.name=b,host.name=h,process.pid=1", booted, epoch, heap(1)), 2},
	} {
		assert.Len(t, newFeed(t).add(test.first, test.second), test.jvms, name)
	}
}
