//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// replica reports as a JVM would, through the OpenTelemetry Go SDK.
type replica struct {
	mu             sync.Mutex
	cores, cpuTime float64
	blocked        float64
	read           time.Time
	stop           func()
}

func (r *replica) change(cores, blocked float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cores, r.blocked = cores, blocked
}

func startReplica(t *testing.T, otlp, name string, cores float64) *replica {
	return startServiceReplica(t, otlp, "checkout", name, cores)
}

func startServiceReplica(t *testing.T, otlp, service, name string, cores float64) *replica {
	exporter, err := otlpmetricgrpc.New(t.Context(), otlpmetricgrpc.WithEndpoint(otlp), otlpmetricgrpc.WithInsecure())
	require.NoError(t, err)
	provider := sdk.NewMeterProvider(
		sdk.WithReader(sdk.NewPeriodicReader(exporter, sdk.WithInterval(100*time.Millisecond))),
		sdk.WithResource(resource.NewSchemaless(
			attribute.String("service.name", service),
			attribute.String("k8s.namespace.name", "shop"),
			attribute.String("k8s.pod.name", name),
			attribute.String("k8s.node.name", "node-1"),
		)))
	stop := sync.OnceFunc(func() { assert.NoError(t, provider.Shutdown(context.Background())) })
	t.Cleanup(stop)

	meter := provider.Meter("replica")
	cpuTime, err := meter.Float64ObservableCounter("jvm.cpu.time", metric.WithUnit("s"))
	require.NoError(t, err)
	threads, err := meter.Float64ObservableUpDownCounter("jvm.thread.count", metric.WithUnit("{thread}"))
	require.NoError(t, err)
	// Blocked threads alone would take minutes to page.
	deadlocked, err := meter.Float64ObservableGauge("jvm.threads.deadlocked")
	require.NoError(t, err)
	limit, err := meter.Float64ObservableGauge("k8s.container.cpu_limit", metric.WithUnit("{cpu}"))
	require.NoError(t, err)

	r := &replica{cores: cores, read: time.Now(), stop: stop}
	_, err = meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		now := time.Now()
		r.cpuTime, r.read = r.cpuTime+r.cores*now.Sub(r.read).Seconds(), now
		o.ObserveFloat64(cpuTime, r.cpuTime)
		o.ObserveFloat64(threads, 20, metric.WithAttributes(attribute.String("jvm.thread.state", "runnable")))
		o.ObserveFloat64(threads, r.blocked, metric.WithAttributes(attribute.String("jvm.thread.state", "blocked")))
		o.ObserveFloat64(deadlocked, r.blocked)
		o.ObserveFloat64(limit, 1)
		return nil
	}, cpuTime, threads, deadlocked, limit)
	require.NoError(t, err)
	return r
}

// startGateway runs the shipped gateway config with three replicas sending to it.
func startGateway(t *testing.T, program string, more ...string) (replicas []*replica, metrics string) {
	args, otlp, metrics := onFreePorts(t)
	start(t, program, slices.Concat([]string{"--config", "../../otelcol-config/gateway.yaml"}, more, args, set(
		"connectors.foreshock.emit_interval=200ms",
		"connectors.foreshock.replicas.shrink_after=2s",
		"connectors.foreshock.learning.min_samples=200",
		"connectors.foreshock.learning.min_span=8s",
		"connectors.foreshock.learning.warm_up=0s",
	))...)
	await(t, metrics, "the gateway", func(scrape.Page) bool { return true })
	for i := range 3 {
		replicas = append(replicas, startReplica(t, otlp, fmt.Sprint("checkout-", i), 0.35))
	}
	return replicas, metrics
}

func TestTheRecommendationFollowsTheLoad(t *testing.T) {
	t.Parallel()
	replicas, metrics := startGateway(t, foreshock)
	for _, phase := range []struct{ cores, want float64 }{{0.35, 2}, {0.9, 4}, {0.05, 1}} {
		for _, r := range replicas {
			r.change(phase.cores, 0)
		}
		page := await(t, metrics, fmt.Sprint(phase.want, " replicas"), func(page scrape.Page) bool {
			return page.Value("foreshock_replicas_recommended", "k8s_namespace_name", "shop", "workload", "checkout") == phase.want
		})
		assert.Equal(t, 3.0, page.Value("foreshock_replicas_current"))
		assert.Empty(t, page.Select("foreshock_warning"))
	}
}

func TestTheFullBuildServesTheSameSeriesThroughContrib(t *testing.T) {
	t.Parallel()
	contrib := ports.Free(t)
	replicas, ours := startGateway(t, fullCollector,
		"--config", "../../otelcol-config/contrib-prometheus.yaml", "--set", "exporters.prometheus.endpoint="+contrib)

	// names leaves out the values, which move between two scrapes.
	names := func(page scrape.Page) (all []string) {
		for _, s := range page {
			s.Value = 0
			all = append(all, s.String())
		}
		return slices.Sorted(slices.Values(all))
	}
	agreeOn := func(what string, done func(scrape.Page) bool) {
		await(t, contrib, what, func(theirs scrape.Page) bool {
			return done(theirs) && slices.Equal(names(theirs), names(await(t, ours, "our page", func(scrape.Page) bool { return true })))
		})
	}

	agreeOn("scores and advice", func(page scrape.Page) bool {
		return len(page.Select("foreshock_detector_score", "k8s_node_name", "node-1")) == 9 &&
			page.Value("foreshock_learning_progress_ratio") == 1 && page.Value("foreshock_replicas_recommended") > 0
	})
	replicas[1].change(0.35, 12)
	agreeOn("a warning", func(page scrape.Page) bool {
		return page.Value("foreshock_warning", "entity", "checkout-1", "cause", "deadlock") == 1
	})
	replicas[1].change(0.35, 0)
	agreeOn("the warning's end", func(page scrape.Page) bool { return len(page.Select("foreshock_warning")) == 0 })
}
