package features_test

import (
	"testing"

	"github.com/foreshock/foreshock/internal/sample"
)

func TestAnotherServiceBehindTheSameTargetAddsNothing(t *testing.T) {
	got := steady(newFeed(t), gauge("jvm_memory_used_bytes", 5, "area=heap,id=G1 Old Gen,service_name=cart"),
		gauge("hikaricp_connections_active", 3, "pool=a,service_name=cart"), gauge("up", 1),
		timer("http_server_request_duration_seconds", 1, 8, "service_name=frontend"), gauge("process_open_fds", 9, "service_name=frontend"))
	requireValues(t, values{sample.Requests: absent, sample.OpenFiles: absent, sample.ConnectionsUsed: 3, sample.Up: 1}, got)
}

func TestALibraryMayNameTheServiceWhereTheJVMDoesNot(t *testing.T) {
	got := steady(newFeed(t), gauge("jvm_memory_bytes_used", 5, "area=heap"), gauge("hikaricp_connections_active", 3, "pool=a,application=cart"))
	requireValues(t, values{sample.ConnectionsUsed: 3}, got)
}

func TestARestartedJVMHasNoneOfTheOldOnesPools(t *testing.T) {
	const pod = "service.name=shop,k8s.namespace.name=prod,k8s.pod.name=shop-0,service.instance.id="
	f := newFeed(t)
	for _, now := range []float64{0, 10, 20} {
		f.one(measured(pod+"a", booted, at(now), append(hikari("main", 10, 50, 10), heap(1), cpu(now))...))
	}
	got := f.one(measured(pod+"b", at(25), at(35), append(hikari("main", 1, 0, 10), heap(1), cpu(1))...))
	requireValues(t, values{sample.ConnectionsUsed: 1, sample.ConnectionsWaiting: 0}, got)
}
