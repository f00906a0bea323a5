//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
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
	"github.com/foreshock/foreshock/internal/testkit/javatest"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// The sidecar runs on its built-in config, at five times the usual pace. A
// gateway beside it gives the same Prometheus what one JVM cannot: pods, replica
// advice and a node.
func TestTheSidecarWarnsOfALeakInARealJVM(t *testing.T) {
	t.Parallel()
	workload := fmt.Sprint("leaky-", os.Getpid())
	program, flags := javatest.OnPath.Compile(t), []string{"-Xmx128m", "-XX:+UseG1GC"}
	jvm := program.Start(t, workload, flags...)
	args, _, metrics := onFreePorts(t)
	ownMetrics := ports.Free(t)
	args = slices.Concat(args, ownMetricsOn(t, ownMetrics), []string{"--models", t.TempDir()})
	args = append(args, set(
		"receivers.foreshock_jvm.include=["+workload+"]",
		"receivers.foreshock_jvm.collection_interval=200ms",
		"connectors.foreshock.emit_interval=200ms",
		"connectors.foreshock.learning.min_samples=160",
		"connectors.foreshock.learning.min_span=35s",
		"connectors.foreshock.learning.warm_up=10s",
	)...)
	quietlyScoring := func(page scrape.Page) bool {
		require.Empty(t, page.Select("foreshock_warning"), "a warning before the leak")
		return page.Value("foreshock_entity_state", "kind", "jvm", "workload", workload, "state", "scoring") == 1
	}

	pods, gateway := startCluster(t)
	monitor := startMonitoring(t, metrics, ownMetrics, gateway)
	stop := start(t, foreshock, args...)
	page := await(t, metrics, "the first model", quietlyScoring)
	assert.Equal(t, 1.0, page.Value("foreshock_replicas_reason", "reason", "partial_view"))

	await(t, gateway, "the pods' model", func(page scrape.Page) bool {
		return len(page.Select("foreshock_anomaly_score", "workload", "checkout")) == len(pods)
	})
	pods[1].change(0.35, 12)

	// With learning frozen, only the stored model can bring scoring back.
	stop()
	start(t, foreshock, append(args, set("connectors.foreshock.learning.frozen=true")...)...)
	healthyUntil := time.Now().Add(15 * time.Second)
	await(t, metrics, "scoring after a restart", func(page scrape.Page) bool {
		return quietlyScoring(page) && time.Now().After(healthyUntil)
	})

	leaking := time.Now()
	jvm.Fault("leak", 2)
	page = await(t, metrics, "a warning", func(page scrape.Page) bool {
		require.NotContains(t, jvm.Output(), "OutOfMemoryError", "the JVM failed unannounced")
		return len(page.Select("foreshock_warning")) > 0
	})
	warned := time.Since(leaking)
	assert.Equal(t, 1.0, page.Value("foreshock_warning", "workload", workload, "cause", "heap_leak"))

	jvm.Wait(3 * time.Minute)
	assert.Contains(t, jvm.Output(), "OutOfMemoryError")
	t.Logf("warned after %v, failed after %v", warned.Round(time.Second), time.Since(leaking).Round(time.Second))
	await(t, metrics, "the dead JVM's series to go", func(page scrape.Page) bool { return len(page) == 0 })

	leak := monitor.awaitPage(t, "firing", workload)
	assert.Contains(t, leak.Annotations["description"], "has a heap_leak warning. It runs out of heap in about")
	assert.Contains(t, leak.Annotations["runbook_url"], "#heap_leak")

	program.Start(t, workload, flags...)
	await(t, metrics, "scoring of the restarted JVM", quietlyScoring)
	assert.Equal(t, leak.Labels, monitor.awaitPage(t, "resolved", workload).Labels)

	deadlock := monitor.awaitPage(t, "firing", "checkout")
	assert.Equal(t, map[string]string{
		"alertname": "ForeshockFailureImminent", "severity": "critical",
		"namespace": "shop", "pod": "checkout-1", "workload": "checkout", "entity": "checkout-1",
	}, deadlock.Labels)
	assert.Empty(t, monitor.notifications("firing", "cause", "deadlock"), "the page should inhibit the ticket")
	assert.NotEmpty(t, monitor.notifications("firing", "node", "node-1"))

	monitor.checkRules(t)
	monitor.checkDashboards(t, workload, "checkout")
}

// startCluster runs a gateway that hears from three pods and their busy node.
func startCluster(t *testing.T) (pods []*replica, metrics string) {
	otlp := ports.Free(t)
	pods, metrics = startGateway(t, foreshock, set(
		"receivers.otlp/node.protocols.grpc.endpoint="+otlp, "service.pipelines.metrics/in.receivers=[otlp, otlp/node]")...)

	exporter, err := otlpmetricgrpc.New(t.Context(), otlpmetricgrpc.WithEndpoint(otlp), otlpmetricgrpc.WithInsecure())
	require.NoError(t, err)
	provider := sdk.NewMeterProvider(
		sdk.WithReader(sdk.NewPeriodicReader(exporter, sdk.WithInterval(500*time.Millisecond))),
		sdk.WithResource(resource.NewSchemaless(attribute.String("k8s.cluster.name", "prod"), attribute.String("k8s.node.name", "node-1"))))
	t.Cleanup(func() { assert.NoError(t, provider.Shutdown(context.Background())) })
	for name, cores := range map[string]float64{"k8s.node.cpu.usage": 3.8, "k8s.node.allocatable_cpu": 4} {
		_, err := provider.Meter("node").Float64ObservableGauge(name, metric.WithFloat64Callback(func(_ context.Context, o metric.Float64Observer) error {
			o.Observe(cores)
			return nil
		}))
		require.NoError(t, err)
	}
	return pods, metrics
}
