//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// output runs a program that must succeed.
func output(t *testing.T, program string, args ...string) string {
	out, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// daemon runs a server that, unlike a Collector, need not end cleanly.
func daemon(t *testing.T, url, program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "DO_NOT_TRACK=1", "NETDATA_PIPENAME="+filepath.Join(t.TempDir(), "ipc"))
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	})
	require.Eventually(t, func() bool {
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, time.Minute, 100*time.Millisecond, "%s should serve %s", program, url)
}

func startNetdata(t *testing.T) (address string) {
	me, err := user.Current()
	require.NoError(t, err)
	address = ports.Free(t)
	daemon(t, "http://"+address+"/api/v1/info", "/usr/sbin/netdata", "-D", "-c", writeFile(t, "netdata.conf", fmt.Sprintf(`
[global]
run as user = %s
hostname = edge
[directories]
config = %[2]s
lib = %[2]s
log = %[2]s
home = %[2]s
lock = %[2]s
cache = %s
[db]
mode = ram
[web]
bind to = %s
[cloud]
enabled = no
[health]
enabled = no
[ml]
enabled = no
[statsd]
enabled = no
[plugins]
enable running new plugins = no
tc = no
cgroups = no
`, me.Username, t.TempDir(), t.TempDir(), address)))
	return address
}

func TestTheFullBuildScrapesNodeExporterAndNetdata(t *testing.T) {
	t.Parallel()
	nodeExporter, netdata := ports.Free(t), startNetdata(t)
	daemon(t, "http://"+nodeExporter, "prometheus-node-exporter", "--web.listen-address", nodeExporter,
		"--collector.disable-defaults", "--collector.cpu", "--collector.meminfo", "--collector.uname")

	// The scraped metrics also go to a file, to show what Foreshock makes of them.
	recording, err := os.Create(filepath.Join(t.TempDir(), "scraped.jsonl"))
	require.NoError(t, err)
	defer recording.Close()
	var scrapes atomic.Int32
	recorder := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = recording.ReadFrom(r.Body)
		_, _ = recording.WriteString("\n")
		scrapes.Add(1)
	}))
	defer recorder.Close()

	metrics := ports.Free(t)
	stop := start(t, fullCollector, "--config", writeFile(t, "collector.yaml", fmt.Sprintf(`
receivers:
  prometheus:
    config:
      global: {scrape_interval: 1s}
      scrape_configs:
        - job_name: node
          static_configs: [{targets: [%q], labels: {node: seen-by-node-exporter}}]
        - job_name: netdata
          metrics_path: /api/v1/allmetrics
          params: {format: [prometheus], filter: ["system.* cpu.*"]}
          static_configs: [{targets: [%q]}]
connectors:
  foreshock: {emit_interval: 200ms}
exporters:
  foreshock_prometheus: {endpoint: %q}
  otlp_http: {endpoint: %q, encoding: json, compression: none, sending_queue: {num_consumers: 1}}
service:
  telemetry: {metrics: {level: none}}
  pipelines:
    metrics/in: {receivers: [prometheus], exporters: [foreshock, otlp_http]}
    metrics/out: {receivers: [foreshock], exporters: [foreshock_prometheus]}
`, nodeExporter, netdata, metrics, recorder.URL)))

	nodes := []string{"seen-by-node-exporter", "edge"}
	await(t, metrics, "both nodes, a few times over", func(page scrape.Page) bool {
		return scrapes.Load() >= 12 && !slices.ContainsFunc(nodes, func(node string) bool {
			return len(page.Select("foreshock_entity_state", "kind", "node", "entity", node)) != 1
		})
	})
	stop()

	latest := map[string]float64{}
	for line := range strings.Lines(output(t, foreshock, "features", recording.Name())) {
		if cells := strings.Split(line, ","); len(cells) == 8 {
			latest[cells[3]+" "+cells[4]], _ = strconv.ParseFloat(cells[5], 64)
		}
	}
	memory, err := mem.VirtualMemory()
	require.NoError(t, err)
	processors, err := cpu.Times(true)
	require.NoError(t, err)
	for _, node := range nodes {
		assert.EqualValues(t, len(processors), latest[node+" cpu_count"], node)
		assert.InEpsilon(t, memory.Total, latest[node+" memory_limit"], 0.01, node)
		assert.InDelta(t, memory.Total-memory.Available, latest[node+" memory_working_set"], 0.2*float64(memory.Total), node)
		assert.Contains(t, latest, node+" cpu")
		assert.Less(t, latest[node+" cpu"], 1.5*float64(len(processors)), node)
	}
}
