//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

func readManifest(t *testing.T, name string, into any) {
	content, err := os.ReadFile("../../examples/autoscaling/" + name)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(content, into))
}

// adapterQuery returns a function that fills in the shipped rule as
// prometheus-adapter does, for a namespace and a selector of the form key=value.
func adapterQuery(t *testing.T) func(metric, namespace, selector string) string {
	var values struct {
		Rules struct {
			External []struct {
				Resources struct {
					Overrides map[string]struct{ Resource string }
				}
				MetricsQuery string `yaml:"metricsQuery"`
			}
		}
	}
	readManifest(t, "prometheus-adapter.yaml", &values)
	rule := values.Rules.External[0]
	return func(metric, namespace, selector string) string {
		key, value, _ := strings.Cut(selector, "=")
		matchers := fmt.Sprintf("%s=%q", key, value)
		for label, override := range rule.Resources.Overrides {
			if override.Resource == "namespace" {
				matchers += fmt.Sprintf(",%s=%q", label, namespace)
			}
		}
		return strings.NewReplacer("<<.Series>>", metric, "<<.LabelMatchers>>", matchers).Replace(rule.MetricsQuery)
	}
}

// scrapeWithPrometheus starts a real Prometheus on the targets, and returns a
// function that gives the values of a query.
func scrapeWithPrometheus(t *testing.T, targets ...string) func(ctx context.Context, query string) ([]float64, error) {
	address := ports.Free(t)
	config := fmt.Sprintf("{global: {scrape_interval: 250ms}, scrape_configs: [{job_name: foreshock, static_configs: [{targets: ['%s']}]}]}", strings.Join(targets, "', '"))
	daemon(t, "http://"+address+"/-/ready", "prometheus",
		"--web.listen-address", address, "--storage.tsdb.path", t.TempDir(), "--config.file", writeFile(t, "prometheus.yaml", config))
	client, err := api.NewClient(api.Config{Address: "http://" + address})
	require.NoError(t, err)
	return func(ctx context.Context, query string) (values []float64, err error) {
		result, _, _, err := prometheus.NewAPI(client).Query(ctx, query, time.Time{})
		vector, _ := result.(model.Vector)
		for _, s := range vector {
			values = append(values, float64(s.Value))
		}
		return values, err
	}
}

// startAdvisor runs the shipped gateway config, quick to emit and to shrink.
func startAdvisor(t *testing.T, settings ...string) (otlp, metrics string, stop func()) {
	args, otlp, metrics := onFreePorts(t)
	stop = start(t, foreshock, slices.Concat([]string{"--config", "../../otelcol-config/gateway.yaml"}, args, set(settings...), set(
		"connectors.foreshock.emit_interval=200ms",
		"connectors.foreshock.replicas.shrink_after=2s",
	))...)
	await(t, metrics, "the gateway", func(scrape.Page) bool { return true })
	return otlp, metrics, stop
}

// autoscalerQueries returns KEDA's and the adapter's query for shop/checkout.
func autoscalerQueries(t *testing.T) []string {
	var keda struct {
		Spec struct {
			Triggers []struct{ Metadata map[string]string }
		}
	}
	readManifest(t, "keda.yaml", &keda)
	trigger := keda.Spec.Triggers[0].Metadata
	require.Equal(t, "false", trigger["ignoreNullValues"], "KEDA would read no value as 0")
	return []string{trigger["query"], adapterQuery(t)("foreshock_replicas_recommended", "shop", "workload=checkout")}
}

// An autoscaler must get one value, or none, which it takes for an error and holds the count.
func TestTheAutoscalersQueriesGiveOneValueOrNone(t *testing.T) {
	t.Parallel()
	queries := autoscalerQueries(t)
	first, firstMetrics, stopFirst := startAdvisor(t)
	second, secondMetrics, stopSecond := startAdvisor(t)
	ask := scrapeWithPrometheus(t, firstMetrics, secondMetrics)
	// expect waits until the condition has a value, and the autoscalers' queries have those wanted.
	expect := func(condition string, want ...float64) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			met, err := ask(t.Context(), condition)
			require.NoError(c, err)
			require.NotEmpty(c, met)
			for _, query := range queries {
				got, err := ask(t.Context(), query)
				assert.NoError(c, err)
				assert.Equal(c, want, got, query)
			}
		}, 2*time.Minute, 200*time.Millisecond, condition)
	}
	checkout := func(otlp string) (all []*replica) {
		for i := range 3 {
			all = append(all, startReplica(t, otlp, fmt.Sprint("checkout-", i), 0.8))
		}
		return all
	}
	expect(`sum(up) == 2`) // before any data

	pods := checkout(first)
	expect(`foreshock_learning_progress_ratio < 1`, 4)

	canary := startServiceReplica(t, first, "checkout-canary", "checkout-canary-0", 0.8)
	expect(`foreshock_replicas_recommended{workload="checkout-canary"}`, 4)

	overlapping := checkout(second)
	expect(`sum(foreshock_replicas_recommended{workload="checkout"}) == 8`, 4)

	for _, r := range append(overlapping, canary) {
		r.stop()
	}
	stopSecond()
	for _, r := range pods {
		r.stop()
	}
	expect(`foreshock_replicas_reason{workload="checkout", reason="stale"} and on () sum(up) == 1`, 4)

	stopFirst()
	expect(`sum(up) == 0`)
}
