//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

func TestEachWorkloadMeetsOnOneScorer(t *testing.T) {
	t.Parallel()
	const namespaces, pods = 12, 2
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		for i := range namespaces {
			_, _ = io.WriteString(w, strings.Join(clusterRows(fmt.Sprint("team", i), pods, time.Now()), "\n")+"\n")
		}
	}))
	defer cluster.Close()

	var inputs, outputs []string
	models := t.TempDir()
	for i := range 3 {
		inputs, outputs = append(inputs, ports.Free(t)), append(outputs, ports.Free(t))
		start(t, foreshock, append([]string{"--config", "../../otelcol-config/scale-out-scorer.yaml"}, set(
			"receivers.otlp.protocols.grpc.endpoint="+inputs[i], "exporters.foreshock_prometheus.endpoint="+outputs[i],
			"connectors.foreshock.models.directory="+models, "connectors.foreshock.emit_interval=200ms",
			"connectors.foreshock.learning.warm_up=0s", "service.telemetry.metrics.level=none")...)...)
		await(t, outputs[i], "a scorer", func(scrape.Page) bool { return true })
	}

	// The shipped balancer, with a list of scorers in place of their DNS name, and a scrape in place of OTLP.
	shipped, err := os.ReadFile("../../otelcol-config/scale-out-balancer.yaml")
	require.NoError(t, err)
	output(t, fullCollector, "validate", "--config", "../../otelcol-config/scale-out-balancer.yaml")
	before, rest, _ := strings.Cut(string(shipped), "      dns:\n")
	_, after, _ := strings.Cut(rest, "    protocol:\n")
	start(t, fullCollector,
		"--config", writeFile(t, "balancer.yaml", before+"      static: {hostnames: ["+strings.Join(inputs, ", ")+"]}\n    protocol:\n"+after),
		"--config", writeFile(t, "scrape.yaml", fmt.Sprintf(`
receivers:
  prometheus: {config: {scrape_configs: [{job_name: cluster, honor_labels: true, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]}}
service: {telemetry: {metrics: {level: none}}, pipelines: {metrics: {receivers: [prometheus]}}}
`, cluster.Listener.Addr())))

	pages := make([]scrape.Page, len(outputs))
	await(t, outputs[0], "advice for every workload", func(scrape.Page) bool {
		for i, address := range outputs {
			pages[i], _ = scrape.Get(t.Context(), "http://"+address+"/metrics") // an empty page is waited out
		}
		// Advice above the count takes the JVMs' CPU, and kube-state-metrics' request.
		return len(slices.DeleteFunc(slices.Concat(pages...).Select("foreshock_replicas_recommended"), func(s scrape.Series) bool { return s.Value <= pods })) == namespaces
	})
	busy := 0
	for _, page := range pages {
		workloads := len(page.Select("foreshock_replicas_recommended"))
		assert.Len(t, page.Select("foreshock_entity_state", "k8s_node_name", "n1"), workloads*pods*2, "its JVMs and containers, and no others")
		busy += min(workloads, 1)
	}
	assert.Greater(t, busy, 1)
}
