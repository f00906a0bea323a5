package foreshockrouteprocessor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/foreshock/foreshock/processor/foreshockrouteprocessor"
)

func process(t testing.TB, md pmetric.Metrics) pmetric.Metrics {
	factory, sink := foreshockrouteprocessor.NewFactory(), &consumertest.MetricsSink{}
	p, err := factory.CreateMetrics(t.Context(), processortest.NewNopSettings(factory.Type()), factory.CreateDefaultConfig(), sink)
	require.NoError(t, err)
	require.NoError(t, p.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, p.ConsumeMetrics(t.Context(), md))
	require.NoError(t, p.Shutdown(t.Context()))
	return sink.AllMetrics()[0]
}

func put(attrs pcommon.Map, list string) {
	for _, pair := range strings.Fields(list) {
		key, value, _ := strings.Cut(pair, "=")
		attrs.PutStr(key, value)
	}
}

func gauge(resource, name string, points ...string) pmetric.Metrics {
	md := pmetric.NewMetrics()
	rm := md.ResourceMetrics().AppendEmpty()
	put(rm.Resource().Attributes(), resource)
	m := rm.ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	m.SetName(name)
	m.SetEmptyGauge()
	for _, attrs := range points {
		put(m.Gauge().DataPoints().AppendEmpty().Attributes(), attrs)
	}
	return md
}

func routes(md pmetric.Metrics) (all []string) {
	for _, rm := range md.ResourceMetrics().All() {
		route, _ := rm.Resource().Attributes().Get("foreshock.route")
		all = append(all, fmt.Sprint(route.Str(), " ", rm.ScopeMetrics().At(0).Metrics().At(0).Gauge().DataPoints().Len()))
	}
	return all
}

func TestPointsGoWithTheirSubject(t *testing.T) {
	const exporter = "service.name=exporter service.instance.id=10.0.0.7:80 k8s.namespace.name=monitoring k8s.pod.name=exporter-0 k8s.node.name=n1"
	for _, test := range []struct {
		in   pmetric.Metrics
		want []string
	}{
		{gauge("service.name=shop k8s.namespace.name=prod", "jvm.class.count", ""), []string{"namespace/prod 1"}},
		{gauge("service.name=shop", "jvm.class.count", ""), []string{"service/shop 1"}},
		{gauge("service.name=shop", "queue_depth", "", "namespace=prod"), []string{"service/shop 1", "namespace/prod 1"}},
		{
			gauge(exporter, "container_memory_working_set_bytes", "namespace=a pod=p container=c id=/1", "id=/", "namespace=b pod=p container=c id=/2", "namespace=a pod=q container=c id=/3"),
			[]string{"namespace/a 2", "node/n1 1", "namespace/b 1"},
		},
		{gauge(exporter, "kube_pod_info", "namespace=monitoring exported_namespace=a exported_pod=p"), []string{"namespace/a 1"}},
		{gauge(exporter, "kube_deployment_spec_replicas", "namespace=a deployment=d"), []string{"namespace/a 1"}},
		{
			gauge(exporter, "kube_deployment_spec_replicas", "namespace=a deployment=d cluster=eu", "namespace=a deployment=d cluster=us"),
			[]string{"cluster/eu/namespace/a 1", "cluster/us/namespace/a 1"},
		},
		{gauge("service.name=shop k8s.namespace.name=a k8s.cluster.name=eu", "jvm.class.count", ""), []string{"cluster/eu/namespace/a 1"}},
		{gauge(exporter+" k8s.cluster.name=eu", "kube_node_status_capacity", "node=n2 resource=cpu"), []string{"cluster/eu/node/n2 1"}},
		{gauge(exporter, "kube_node_status_capacity", "node=n2 resource=cpu"), []string{"node/n2 1"}},
		{gauge("service.instance.id=10.0.0.7:9100", "node_memory_MemTotal_bytes", ""), []string{"node/10.0.0.7 1"}},
		{gauge("service.instance.id=10.0.0.7:9100", "node_uname_info", "nodename=edge"), []string{"node/10.0.0.7 1"}},
	} {
		assert.Equal(t, test.want, routes(process(t, test.in)))
	}
}

func TestNothingButTheRouteChanges(t *testing.T) {
	build := func(resource string) pmetric.Metrics {
		md := gauge(resource, "level", "a=1", "a=2")
		scope := md.ResourceMetrics().At(0).ScopeMetrics().AppendEmpty()
		scope.Scope().SetName("second")
		scope.SetSchemaUrl("https://example.com/1")
		sum := scope.Metrics().AppendEmpty()
		sum.SetUnit("s")
		sum.SetEmptySum().SetAggregationTemporality(pmetric.AggregationTemporalityDelta)
		sum.Sum().DataPoints().AppendEmpty().SetIntValue(3)
		scope.Metrics().AppendEmpty().SetEmptyHistogram().DataPoints().AppendEmpty().BucketCounts().Append(1, 2)
		scope.Metrics().AppendEmpty().SetEmptyExponentialHistogram().DataPoints().AppendEmpty().SetScale(2)
		scope.Metrics().AppendEmpty().SetEmptySummary().DataPoints().AppendEmpty().SetCount(4)
		return md
	}
	text := func(md pmetric.Metrics) string {
		data, err := new(pmetric.JSONMarshaler).MarshalMetrics(md)
		require.NoError(t, err)
		return string(data)
	}
	assert.JSONEq(t, text(build("service.name=shop foreshock.route=service/shop")), text(process(t, build("service.name=shop"))))
}

func BenchmarkTenThousandContainers(b *testing.B) {
	points := make([]string, 10_000)
	for i := range points {
		points[i] = fmt.Sprintf("namespace=ns%d pod=p%d container=c id=/%[2]d image=x name=y", i%100, i)
	}
	for b.Loop() {
		b.StopTimer()
		md := gauge("service.name=kubelet", "container_memory_working_set_bytes", points...)
		b.StartTimer()
		process(b, md)
	}
}
