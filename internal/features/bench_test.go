package features_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
)

// fleet returns a request for n JVMs, each with 40 points.
func fleet(first, n int) pmetric.Metrics {
	readings := append(fullJVM(1), gc("G1 Concurrent GC", 1, 2), counter("jvm.class.loaded", 950))
	for len(readings) < 40 {
		readings = append(readings, timer("http.server.request.duration", 1, 1, fmt.Sprintf("http.request.method=GET,http.route=/%d", len(readings))))
	}
	var jvms [][]reading
	for i := first; i < first+n; i++ {
		resource := fmt.Sprintf("service.name=s%d,service.instance.id=%d,k8s.namespace.name=prod,k8s.pod.name=s-%[2]d,k8s.container.name=app,host.arch=amd64", i/50, i)
		jvms = append(jvms, measured(resource, booted, epoch, readings...))
	}
	md := pmetric.NewMetrics()
	request(jvms...).CopyTo(md)
	return md
}

func restamp(md pmetric.Metrics, now time.Time) {
	t := pcommon.NewTimestampFromTime(now)
	for _, rm := range md.ResourceMetrics().All() {
		for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
			switch m.Type() {
			case pmetric.MetricTypeGauge:
				for _, dp := range m.Gauge().DataPoints().All() {
					dp.SetTimestamp(t)
				}
			case pmetric.MetricTypeSum:
				for _, dp := range m.Sum().DataPoints().All() {
					dp.SetTimestamp(t)
				}
			default:
				for _, dp := range m.Histogram().DataPoints().All() {
					dp.SetTimestamp(t)
				}
			}
		}
	}
}

func TestKnownSeriesAllocateNothing(t *testing.T) {
	cluster := request(
		scraped("service.name=node-exporter,service.instance.id=10.0.0.1:9100", 0, []reading{
			gauge("node_memory_MemTotal_bytes", 8000), gauge("node_memory_MemAvailable_bytes", 5000), gauge("node_uname_info", 1, "nodename=short"),
		}),
		scraped(kubeState, 0, []reading{
			gauge("kube_pod_info", 1, apiRow, "node=n1,host_ip=10.0.0.1,created_by_kind=ReplicaSet,created_by_name=web-7d9c6b5f4"),
			gauge("kube_pod_info", 1, "namespace=prod,pod=bare,node=n1,host_ip=10.0.0.1"),
			gauge("kube_deployment_spec_replicas", 2, "namespace=prod,deployment=web"),
		}),
		scraped(kubelet, 0, cgroup(apiRow+",container=app,id=/kubepods/a", 100, 400)),
	)
	md, x, now := fleet(0, 10), features.NewExtractor(config.Input{}), epoch
	for _, rm := range cluster.ResourceMetrics().All() {
		rm.CopyTo(md.ResourceMetrics().AppendEmpty())
	}
	samples := 0
	allocations := testing.AllocsPerRun(10, func() {
		now = now.Add(15 * time.Second)
		restamp(md, now)
		samples = len(x.Add(md, now).Samples)
	})
	require.Equal(t, 10+2, samples, "the JVMs, a container and a node")
	require.Zero(t, allocations)
}

// BenchmarkAdd times a request for 1,000 known JVMs with 40 points each.
func BenchmarkAdd(b *testing.B) {
	md, x, now := fleet(0, 1000), features.NewExtractor(config.Input{}), epoch
	x.Add(md, now)
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		now = now.Add(15 * time.Second)
		restamp(md, now)
		b.StartTimer()
		if n := len(x.Add(md, now).Samples); n != 1000 {
			b.Fatalf("got %d samples", n)
		}
	}
}

// BenchmarkMemory reports the heap that 50,000 such JVMs keep alive.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		x := features.NewExtractor(config.Input{})
		for first := 0; first < 50_000; first += 1000 {
			x.Add(fleet(first, 1000), epoch)
		}
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB")
		require.Equal(b, 50_000, x.Stats().Entities)
	}
}
