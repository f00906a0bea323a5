package features_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func configured(t *testing.T, cfg config.Input) feed {
	require.NoError(t, confmap.Validate(cfg))
	return feed{features.NewExtractor(cfg), t}
}

func TestGroupingAndFilters(t *testing.T) {
	pod := func(namespace, name, more string) []reading {
		return measured("k8s.namespace.name="+namespace+",k8s.pod.name="+name+"-0,"+more, booted, epoch, heap(1))
	}
	for want, cfg := range map[string]config.Input{
		"prod/shop-blue prod/shop-green test/shop-blue n1 prod/shop-blue": {},
		"prod/shop prod/shop test/shop n1 prod/shop":                      {Groups: []config.Grouping{{Match: "shop-*", Name: "shop"}}},
		"prod/store prod/shop-green test/shop-blue n1 prod/store":         {WorkloadAttribute: "team.app"},
		"prod/shop-blue prod/shop-green n1 prod/shop-blue":                {Include: []string{"prod/*"}},
		"prod/shop-green": {Exclude: []string{"*-blue", "n1"}},
		"test/shop n1":    {Groups: []config.Grouping{{Match: "test/*", Name: "shop"}}, Include: []string{"shop"}},
	} {
		batch := configured(t, cfg).Add(request(
			pod("prod", "shop-blue", "team.app=store"), pod("prod", "shop-green", ""), pod("test", "shop-blue", ""),
			measured("k8s.node.name=n1", offline, epoch, gauge("k8s.node.cpu.usage", 1)),
			scraped(kubeState, 0, []reading{gauge("kube_statefulset_replicas", 1, "namespace=prod,statefulset=shop-blue")})), offline)
		var got []string
		for _, s := range batch.Samples {
			got = append(got, s.Entity.Workload.String())
		}
		for _, s := range batch.Scales {
			got = append(got, s.Workload.String())
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestOwnSeriesAsExtraFeatures(t *testing.T) {
	f := configured(t, config.Input{Series: []config.CustomSeries{
		{Metric: "queue.depth", Feature: "backlog", Kind: topology.JVM, Where: map[string]string{"queue.kind": "work"}},
		{Metric: "orders", Kind: topology.JVM},
	}})
	var got sample.Sample
	for now := 0.0; now <= 40; now += 10 {
		got = f.one(jvm(now, counter("orders", 3*now), heap(1),
			gauge("queue_depth", now, "queue_kind=work,queue=a"), gauge("queue_depth", 1, "queue_kind=work,queue=b"), gauge("queue_depth", 99, "queue_kind=dead")),
			measured("service.name=no-jvm", booted, at(now), counter("orders", now)))
	}
	assert.Equal(t, []sample.CustomValue{{Name: "backlog", Value: 41}, {Name: "orders", Value: 3}}, got.Custom)
}

func TestOwnSeriesAsCustomEntities(t *testing.T) {
	f := configured(t, config.Input{Series: []config.CustomSeries{
		{Metric: "go_goroutines"}, {Metric: "jobs_total", Feature: "jobs"}, {Metric: "sent", Rate: true}, {Metric: "rpc.duration"},
	}})
	var got sample.Sample
	for now := 0.0; now <= 20; now += 10 {
		got = f.one(measured("service.name=worker,service.instance.id=w1", offline, at(now),
			gauge("go_goroutines", 7), gauge("jobs_total", 2*now), gauge("sent", 4*now), timer("rpc.duration", now, uint64(5*now))))
	}
	assert.Equal(t, topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: "worker"}, Kind: topology.Custom}, Name: "w1"}, got.Entity)
	assert.Equal(t, []sample.CustomValue{{Name: "go_goroutines", Value: 7}, {Name: "jobs", Value: 2}, {Name: "rpc.duration", Value: 5}, {Name: "sent", Value: 4}}, got.Custom)
}

func TestPastALimitTheRestIsStillRead(t *testing.T) {
	many := func(n int, one func(i int) []reading) (all []reading) {
		for i := range n {
			all = append(all, one(i)...)
		}
		return all
	}
	for name, test := range map[string]struct {
		flood            []reading
		samples, refused int
	}{
		"label length": {measured("service.name="+strings.Repeat("x", 1025), booted, epoch, heap(1)), 0, 1},
		"workloads":    {many(30, func(i int) []reading { return measured(fmt.Sprint("service.name=s", i), booted, epoch, heap(1)) }), 9, 21},
		"entities of a pod": {many(300, func(i int) []reading {
			return measured(fmt.Sprint(apiPod, ",k8s.container.name=c", i), booted, epoch, heap(1))
		}), 256, 44},
		"series of a source": {measured(apiPod, booted, epoch, many(10_050, func(i int) []reading {
			return []reading{timer("jvm.gc.duration", 1, 1, fmt.Sprint("id=", i))}
		})...), 1, 50},
	} {
		t.Run(name, func(t *testing.T) {
			f := configured(t, config.Input{MaxWorkloads: 10})
			f.one(jvm(-10, heap(1)))
			got := f.add(test.flood, jvm(0, heap(2)))
			require.Len(t, got, test.samples+1)
			requireValues(t, values{sample.HeapUsed: 2}, byName(got)["shop-1"])
			assert.EqualValues(t, test.refused, f.Stats().Skipped[features.OverLimit])
		})
	}
}
