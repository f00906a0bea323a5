package features_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

const (
	apiPod       = "k8s.namespace.name=prod,k8s.pod.name=api-7d9c6b5f4-x2k4z"
	apiContainer = apiPod + ",k8s.container.name=app"
)

func TestNames(t *testing.T) {
	for resource, want := range map[string][3]string{ // namespace, workload, entity
		shop:                             {"", "shop", "shop-1"},
		shop + ",service.namespace=test": {"test", "shop", "shop-1"},
		shop + "," + apiPod:              {"prod", "shop", "api-7d9c6b5f4-x2k4z"},
		shop + "," + apiPod + ",k8s.deployment.name=web":           {"prod", "web", "api-7d9c6b5f4-x2k4z"},
		shop + "," + apiPod + ",k8s.replicaset.name=api-7d9c6b5f4": {"prod", "api", "api-7d9c6b5f4-x2k4z"},
		"service.name=unknown_service:java," + apiPod:              {"prod", "api", "api-7d9c6b5f4-x2k4z"},
		"service.name=unknown_service:java,service.instance.id=7":  {"", "7", "7"},
		"service.name=scrape-job,service_name=shop,instance=a:80":  {"", "shop", "a:80"},
		"service.name=shop,host.name=h,process.pid=42":             {"", "shop", "h/42"},
		"service.name=shop,container.id=0123456789abcdef":          {"", "shop", "0123456789ab"},
		"k8s.pod.name=kafka-2":                                     {"", "kafka", "kafka-2"},
		"k8s.pod.name=log-agent-x2k4z":                             {"", "log-agent", "log-agent-x2k4z"},
		"k8s.pod.name=report-29012345-x2k4z":                       {"", "report", "report-29012345-x2k4z"},
		"k8s.pod.name=order-store":                                 {"", "order-store", "order-store"},
	} {
		e := newFeed(t).one(measured(resource, booted, epoch, heap(1))).Entity
		assert.Equal(t, want, [3]string{e.Workload.Namespace, e.Workload.Name, e.Name}, resource)
	}
}

func TestNamespacesStayApart(t *testing.T) {
	samples := newFeed(t).add(
		measured(shop+",k8s.namespace.name=a", booted, epoch, heap(1)),
		measured(shop+",k8s.namespace.name=b", booted, epoch, heap(2)))
	require.Len(t, samples, 2)
	assert.NotEqual(t, samples[0].Entity.Workload, samples[1].Entity.Workload)
}

func TestPointsNameTheirOwnSubject(t *testing.T) {
	samples := newFeed(t).add(measured("service.name=gateway,k8s.pod.name=gateway-0", booted, epoch,
		gauge("jvm_class_count", 1, "k8s_pod_name=db-0"), gauge("jvm_class_count", 2, "k8s_pod_name=db-1")))
	require.Len(t, samples, 2)
	assert.Equal(t, "db", samples[1].Entity.Workload.Name)
	assert.Equal(t, "db-1", samples[1].Entity.Name)
	requireValues(t, values{sample.Classes: 2}, samples[1])
}

func containerUsage(n float64) []reading {
	return []reading{
		counter("container.cpu.time", 8*n), gauge("container.cpu.usage", 0.7), gauge("container.memory.working_set", 300+n),
		gauge("container.memory.rss", 250),
		counter("container.cpu.throttling_data.periods", 100*n), counter("container.cpu.throttling_data.throttled_periods", 25*n),
	}
}

var containerLimits = []reading{
	gauge("k8s.container.cpu_limit", 2), gauge("k8s.container.cpu.limit.current", 2), gauge("k8s.container.cpu_request", 0.5),
	gauge("k8s.container.memory_limit", 512), gauge("k8s.container.restarts", 0),
}

func TestJVMAndContainerOnOneResource(t *testing.T) {
	for _, resource := range []string{shop, shop + ",container.id=abc", shop + "," + apiContainer} {
		round := func(n float64) []reading {
			return measured(resource, booted, at(10*n), append(append(containerUsage(n), containerLimits...), cpu(5*n))...)
		}
		samples := newFeed(t).add(round(0), round(1), round(2))
		require.Len(t, samples, 6)
		container, jvm := samples[2], samples[3]
		assert.Equal(t, []topology.Kind{topology.Container, topology.JVM}, []topology.Kind{container.Entity.Kind, jvm.Entity.Kind})
		assert.Equal(t, jvm.Entity.Workload, container.Entity.Workload)
		assert.Equal(t, jvm.Replica, container.Replica)
		assert.NotEqual(t, jvm.Entity.Name, container.Entity.Name)

		shared := values{sample.CPULimit: 2, sample.CPURequest: 0.5, sample.MemoryLimit: 512, sample.MemoryWorkingSet: 301, sample.Throttled: 0.25, sample.Restarts: 0}
		requireValues(t, shared, jvm)
		requireValues(t, shared, container)
		requireValues(t, values{sample.CPU: 0.5, sample.MemoryResident: 250}, jvm)
		requireValues(t, values{sample.CPU: 0.8, sample.MemoryResident: 250}, container)
	}
}

func TestJoinAcrossProducers(t *testing.T) {
	f := newFeed(t)
	require.Empty(t, f.add(measured(apiContainer+",k8s.node.name=n1", offline, at(0), containerLimits...)))
	f.one(measured(shop+","+apiContainer, booted, at(1), heap(1)))
	container := f.one(measured(apiContainer, booted, at(2), containerUsage(0)...))
	proxy := f.one(measured(apiPod+",k8s.container.name=proxy", booted, at(2), gauge("container.memory.working_set", 9)))
	jvm := f.one(measured(shop+","+apiContainer, booted, at(11), heap(1)))

	workload := topology.Workload{Namespace: "prod", Name: "shop"}
	assert.Equal(t, topology.Group{Workload: workload, Kind: topology.JVM, Container: "app"}, jvm.Entity.Group)
	assert.Equal(t, topology.Group{Workload: workload, Kind: topology.Container, Container: "app"}, container.Entity.Group)
	assert.Equal(t, topology.Group{Workload: workload, Kind: topology.Container, Container: "proxy"}, proxy.Entity.Group)
	assert.Equal(t, "n1", jvm.Node)
	requireValues(t, values{sample.MemoryLimit: 512, sample.MemoryWorkingSet: 300}, jvm)

	scales := f.Add(request(
		measured("k8s.namespace.name=prod,k8s.deployment.name=api", offline, at(12), gauge("k8s.deployment.desired", 3), gauge("k8s.deployment.available", 0)),
		measured("k8s.namespace.name=prod,k8s.statefulset.name=db", offline, at(12), gauge("k8s.statefulset.pod.desired", 2))), offline).Scales
	assert.Equal(t, []sample.Scale{
		{Workload: workload, Time: at(12), Controller: "Deployment", Desired: 3, Ready: 0},
		{Workload: topology.Workload{Namespace: "prod", Name: "db"}, Time: at(12), Controller: "StatefulSet", Desired: 2, Ready: -1},
	}, scales)
}

func TestJoinByContainerID(t *testing.T) {
	f := newFeed(t)
	f.one(measured("container.id=abc,container.name=compose-shop-1", booted, at(0), containerUsage(0)...))
	jvm := f.one(measured(shop+",container.id=abc", booted, at(1), heap(1)))
	container := f.one(measured("container.id=abc,container.name=compose-shop-1", booted, at(10), containerUsage(1)...))
	requireValues(t, values{sample.MemoryWorkingSet: 300}, jvm)
	assert.Equal(t, jvm.Entity.Workload, container.Entity.Workload)
}

func TestTwoJVMsOfOnePod(t *testing.T) {
	samples := newFeed(t).add(
		measured(apiContainer, booted, epoch, heap(1)),
		measured(apiPod+",k8s.container.name=cache", booted, epoch, heap(2)))
	require.Len(t, samples, 2)
	assert.NotEqual(t, samples[0].Entity.Name, samples[1].Entity.Name)
	assert.Equal(t, samples[0].Replica, samples[1].Replica)
}

func TestJVMSeenTwiceCountsOnce(t *testing.T) {
	const agent, local = "service.instance.id=uuid," + apiPod, "process.pid=7," + apiContainer
	f := newFeed(t)
	for now := 0.0; now < 30; now += 10 {
		got := f.one(measured(local, booted, at(now), heap(1)))
		require.Empty(t, f.add(measured(agent, booted, at(now+3), heap(2), threads("blocked", 4))))
		if now > 0 {
			requireValues(t, values{sample.HeapUsed: 1, sample.ThreadsBlocked: 4}, got)
		}
	}
	assert.Equal(t, 1, f.Stats().Entities)

	f.add(measured(agent, booted, at(33), heap(2), threads("blocked", 4)))
	requireValues(t, values{sample.HeapUsed: 2}, f.one(measured(agent, booted, at(43), heap(2), threads("blocked", 4))))
}

func TestRestartInPodKeepsTheEntity(t *testing.T) {
	f := newFeed(t)
	f.one(measured("service.instance.id=a,"+apiPod, booted, at(0), cpu(100)))
	before := f.one(measured("service.instance.id=a,"+apiPod, booted, at(10), cpu(105)))
	after := f.one(measured("service.instance.id=b,"+apiPod, at(12), at(15), cpu(1)))
	assert.Equal(t, before.Entity, after.Entity)
	assert.Equal(t, at(12), after.Started)
	requireValues(t, values{sample.CPU: absent}, after)
}
