//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// clusterRows returns what Micrometer, cAdvisor and kube-state-metrics would say
// of a Deployment whose pods each use 0.9 of the one core that they ask for.
func clusterRows(namespace string, pods int, at time.Time) (rows []string) {
	now := float64(at.UnixMilli()%1e11) / 1000
	add := func(name, labels string, value float64) {
		rows = append(rows, fmt.Sprintf("%s{namespace=%q,%s} %.3f", name, namespace, labels, value))
	}
	for i := range pods {
		pod := fmt.Sprintf(`pod="checkout-7d9c6b5f4-x2k4%c"`, "bcdfgh"[i])
		jvm := fmt.Sprintf(`job="pods",instance="%s%d:80",container="app",%s`, namespace, i, pod)
		cpu := 0.9*now + math.Sin(now/20+float64(i))
		add("process_cpu_time_ns_total", jvm, 1e9*cpu)
		add("jvm_memory_used_bytes", jvm+`,area="heap",id="G1 Old Gen"`, 1e8+1e6*math.Sin(now/50))
		add("jvm_threads_live_threads", jvm, 30)

		const kubelet, state = `job="kubelet",instance="10.0.0.1:10250",`, `job="kube-state-metrics",instance="ksm:8080",`
		add("container_cpu_usage_seconds_total", kubelet+pod+fmt.Sprintf(`,container="app",id="/kubepods/%s/%d/app"`, namespace, i), cpu)
		add("container_cpu_usage_seconds_total", kubelet+pod+fmt.Sprintf(`,id="/kubepods/%s/%d"`, namespace, i), cpu)
		add("kube_pod_info", state+pod+`,node="n1",host_ip="10.0.0.1",created_by_kind="ReplicaSet",created_by_name="checkout-7d9c6b5f4"`, 1)
		add("kube_pod_container_resource_requests", state+pod+`,container="app",resource="cpu"`, 1)
	}
	add("kube_deployment_spec_replicas", `job="kube-state-metrics",instance="ksm:8080",deployment="checkout"`, float64(pods))
	return rows
}

// A cluster returns its series at some time.
type cluster func(at time.Time) (rows []string)

const clusterStep = 2 * time.Second

// lastHour returns the cluster's history as text, with the times that stamp gives.
func (c cluster) lastHour(stamp func(time.Time) string) string {
	var history strings.Builder
	for now, at := time.Now(), time.Now().Add(-time.Hour); at.Before(now); at = at.Add(clusterStep) {
		for _, row := range c(at) {
			fmt.Fprintln(&history, row, stamp(at))
		}
	}
	return history.String()
}

// scrapeConfig serves the cluster's present, and returns the path of a config that scrapes it.
func (c cluster) scrapeConfig(t *testing.T) string {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = io.WriteString(w, strings.Join(c(time.Now()), "\n")+"\n")
	}))
	t.Cleanup(target.Close)
	return writeFile(t, "prometheus.yaml", fmt.Sprintf(
		"scrape_configs: [{job_name: cluster, honor_labels: true, scrape_interval: %v, static_configs: [{targets: [%q]}]}]", clusterStep, target.Listener.Addr()))
}

// inPrometheus runs a real server that has an hour of the cluster's history, and goes on scraping it.
func (c cluster) inPrometheus(t *testing.T) (url string) {
	history := c.lastHour(func(at time.Time) string { return fmt.Sprintf("%.3f", float64(at.UnixMilli())/1000) })
	data, address := t.TempDir(), ports.Free(t)
	output(t, "promtool", "tsdb", "create-blocks-from", "openmetrics", writeFile(t, "history.txt", history+"# EOF\n"), data)
	daemon(t, "http://"+address+"/-/ready", "prometheus", "--web.listen-address", address, "--storage.tsdb.path", data, "--config.file", c.scrapeConfig(t))
	return "http://" + address
}

// inVictoriaMetrics does the same with that server.
func (c cluster) inVictoriaMetrics(t *testing.T) (url string) {
	history, address := c.lastHour(func(at time.Time) string { return fmt.Sprint(at.UnixMilli()) }), ports.Free(t)
	url = "http://" + address
	daemon(t, url+"/health", "victoria-metrics", "-httpListenAddr", address, "-storageDataPath", t.TempDir(), "-promscrape.config", c.scrapeConfig(t))
	// The second request makes the history visible to queries.
	for _, request := range [][2]string{{"/api/v1/import/prometheus", history}, {"/internal/force_flush", ""}} {
		response, err := http.Post(url+request[0], "text/plain", strings.NewReader(request[1]))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Less(t, response.StatusCode, 300)
	}
	return url
}

func withEachServer(t *testing.T, test func(t *testing.T, store func(cluster, *testing.T) (url string))) {
	t.Parallel()
	t.Run("Prometheus", func(t *testing.T) { test(t, cluster.inPrometheus) })
	t.Run("VictoriaMetrics", func(t *testing.T) { test(t, cluster.inVictoriaMetrics) })
}

func TestARealServerIsTheWholeSetUp(t *testing.T) { withEachServer(t, testTheWholeSetUp) }

func testTheWholeSetUp(t *testing.T, store func(cluster, *testing.T) string) {
	var pods atomic.Int32
	pods.Store(3)
	prometheus := store(func(at time.Time) []string { return clusterRows("shop", int(pods.Load()), at) }, t)

	models := t.TempDir()
	said := output(t, foreshock, "train", "--models", models, prometheus)
	assert.Contains(t, said, "Trained jvm shop/checkout (app)")
	assert.Contains(t, said, "Trained container shop/checkout (app)")
	assert.NotContains(t, said, "Skipped")
	assert.Contains(t, runToEnd(t, foreshock, "replay", "--models", models, "--from", "10m", prometheus), "scoring")

	metrics := ports.Free(t)
	start(t, foreshock, append([]string{"--prometheus", prometheus, "--listen", metrics},
		set("connectors.foreshock.emit_interval=200ms", "service.telemetry.metrics.level=none")...)...)
	scored := func(page scrape.Page) scrape.Page {
		return page.Select("foreshock_anomaly_score", "kind", "jvm", "k8s_namespace_name", "shop", "workload", "checkout", "k8s_node_name", "n1")
	}
	// Learning takes ten minutes of data, so this soon it can only have come from the history.
	page := await(t, metrics, "scores and advice", func(page scrape.Page) bool {
		return len(scored(page)) == 3 && page.Value("foreshock_replicas_recommended") > 3
	})
	assert.EqualValues(t, 3, page.Value("foreshock_replicas_current"))
	require.Len(t, page.Select("foreshock_entity_state"), 6, "three JVMs, their containers and nothing local")

	pods.Store(4)
	page = await(t, metrics, "the new pod", func(page scrape.Page) bool {
		return len(page.Select("foreshock_entity_state")) == 8 && page.Value("foreshock_replicas_current") == 4
	})
	assert.Empty(t, page.Select("foreshock_warning"))

	pods.Store(3) // VictoriaMetrics returns the markers of the series that end
	page = await(t, metrics, "the pod to go", func(page scrape.Page) bool {
		return len(page.Select("foreshock_entity_state")) == 6 && len(scored(page)) == 3
	})
	assert.Empty(t, page.Select("foreshock_warning"))
}
