//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// monitoring is a real Prometheus and Alertmanager on the shipped rules and
// routes. Only their waits are shortened.
type monitoring struct {
	prometheus string
	began      time.Time

	mu   sync.Mutex
	sent []notification
}

// A notification is one alert in a call to a webhook.
type notification struct {
	Receiver, Status    string
	Labels, Annotations map[string]string
}

func startMonitoring(t *testing.T, targets ...string) *monitoring {
	m := &monitoring{prometheus: ports.Free(t), began: time.Now()}
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var call struct {
			Receiver string
			Alerts   []notification
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&call))
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, alert := range call.Alerts {
			alert.Receiver = call.Receiver
			m.sent = append(m.sent, alert)
		}
	}))
	t.Cleanup(webhook.Close)

	routes := strings.NewReplacer("# webhook_configs", "webhook_configs", "http://localhost:5001", webhook.URL,
		"group_wait: 30s", "group_wait: 2s", "group_interval: 5m", "group_interval: 1s").Replace(readText(t, "../../examples/alerts/alertmanager.yaml"))
	alertmanager := ports.Free(t)
	start(t, "prometheus-alertmanager", "--config.file="+writeText(t, "alertmanager.yaml", routes), "--storage.path="+t.TempDir(),
		"--web.listen-address="+alertmanager, "--cluster.listen-address=")

	rules := regexp.MustCompile(`for: \d+m`).ReplaceAllString(readText(t, "../../examples/alerts/rules.yaml"), "for: 5s")
	config := fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 500ms}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs:
  - job_name: foreshock
    static_configs: [{targets: ["%s"], labels: {namespace: monitoring, pod: foreshock-0}}]
`, writeText(t, "rules.yaml", rules), alertmanager, strings.Join(targets, `", "`))
	start(t, "prometheus", "--config.file="+writeText(t, "prometheus.yaml", config), "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+m.prometheus)
	return m
}

// ownMetricsOn turns on the Collector's own metrics, which onFreePorts turns off.
func ownMetricsOn(t *testing.T, address string) []string {
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	return set("service.telemetry.metrics.level=normal",
		fmt.Sprintf("service.telemetry.metrics.readers=[{pull: {exporter: {prometheus: {host: %s, port: %s}}}}]", host, port))
}

// notifications returns those so far that have a status and a label's value.
func (m *monitoring) notifications(status, label, value string) []notification {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.sent), func(n notification) bool { return n.Status != status || n.Labels[label] != value })
}

// awaitPage waits for the pager to hear of a workload.
func (m *monitoring) awaitPage(t *testing.T, status, workload string) (page notification) {
	t.Helper()
	require.Eventually(t, func() bool {
		for _, page = range m.notifications(status, "workload", workload) {
			if page.Receiver == "page" {
				return true
			}
		}
		return false
	}, time.Minute, 100*time.Millisecond, "no %s page for %s", status, workload)
	return page
}

// ask calls Prometheus's API, which must succeed.
func (m *monitoring) ask(t *testing.T, path string, query url.Values, data any) {
	t.Helper()
	response, err := http.Get("http://" + m.prometheus + "/api/v1/" + path + "?" + query.Encode())
	require.NoError(t, err)
	defer response.Body.Close()
	answer := struct {
		Status, Error string
		Data          any
	}{Data: data}
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	require.Equal(t, "success", answer.Status, "%v: %s", query, answer.Error)
}

// everHad reports whether a query had a result at any time since the start.
func (m *monitoring) everHad(t *testing.T, query string) bool {
	var data struct{ Result []any }
	m.ask(t, "query_range", url.Values{
		"query": {query}, "start": {m.began.Format(time.RFC3339)}, "end": {time.Now().Format(time.RFC3339)}, "step": {"500ms"},
	}, &data)
	return len(data.Result) > 0
}

// checkRules asserts that every rule runs, and that all that they read or record has existed.
func (m *monitoring) checkRules(t *testing.T) {
	var data struct {
		Groups []struct {
			Rules []struct{ Name, Query, Health, LastError string }
		}
	}
	m.ask(t, "rules", nil, &data)
	require.NotEmpty(t, data.Groups)
	metric := regexp.MustCompile(`\b(\w+:)?(foreshock|otelcol)_[\w:]+`)
	for _, group := range data.Groups {
		for _, rule := range group.Rules {
			assert.Equal(t, "ok", rule.Health, "%s: %s", rule.Name, rule.LastError)
			for _, name := range metric.FindAllString(rule.Query, -1) {
				assert.True(t, m.everHad(t, name), "%s reads %s, which never existed", rule.Name, name)
			}
		}
	}
}
