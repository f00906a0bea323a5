//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const chart = "../../charts/foreshock"

func TestTheRulesPassTheirUnitTests(t *testing.T) {
	t.Parallel()
	runToEnd(t, "promtool", "test", "rules", "../../examples/alerts/rules_test.yaml")
	runToEnd(t, "amtool", "check-config", "../../examples/alerts/alertmanager.yaml")
}

func TestEveryAlertHasARunbookEntry(t *testing.T) {
	runbook := strings.ToLower(readText(t, "../../docs/runbook.md"))
	anchors := regexp.MustCompile(`runbook\.md#(\w+)`).FindAllStringSubmatch(readText(t, "../../examples/alerts/rules.yaml"), -1)
	require.NotEmpty(t, anchors)
	for _, anchor := range anchors {
		assert.Contains(t, runbook, "# "+anchor[1]+"\n")
	}
}

// An object is as much of a Kubernetes object as the tests look at.
type object struct {
	Kind     string
	Metadata struct{ Labels map[string]string }
	Data     map[string]string
	Spec     map[string]any
}

// objects returns a stream's objects by kind.
func objects(t *testing.T, stream string) map[string][]object {
	byKind := map[string][]object{}
	for decoder := yaml.NewDecoder(strings.NewReader(stream)); ; {
		var o object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return byKind
		}
		require.NoError(t, err)
		byKind[o.Kind] = append(byKind[o.Kind], o)
	}
}

func asYAML(t *testing.T, value any) string {
	content, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(content)
}

// renderChart lints and renders the chart, and validates its Collector config.
func renderChart(t *testing.T, args ...string) map[string][]object {
	runToEnd(t, "helm", append([]string{"lint", "--strict", chart}, args...)...)
	rendered := objects(t, runToEnd(t, "helm", append([]string{"template", "prod", chart}, args...)...))
	runToEnd(t, foreshock, "validate", "--config", writeText(t, "config.yaml", rendered["ConfigMap"][0].Data["config.yaml"]))
	return rendered
}

func TestTheChart(t *testing.T) {
	t.Parallel()
	full := renderChart(t, "--set", "prometheus.url=http://prometheus:9090,monitoring.grafanaURL=https://grafana.example/")
	assert.Contains(t, full["ConfigMap"][0].Data["config.yaml"], "endpoint: localhost:9465")
	assert.NotContains(t, asYAML(t, full["Service"]), "9465", "the status page should stay private")
	assert.Len(t, full["ConfigMap"][1].Data, 3, "dashboards")
	assert.Len(t, full["PersistentVolumeClaim"], 1)
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		assert.Equal(t, "kube-prometheus-stack", full[kind][0].Metadata.Labels["release"])
	}
	rules := asYAML(t, full["PrometheusRule"][0].Spec)
	assert.Contains(t, rules, "https://grafana.example/d/foreshock-workload")
	assert.NotContains(t, rules, "localhost")
	runToEnd(t, "promtool", "check", "rules", writeText(t, "rules.yaml", rules))

	bare := renderChart(t, "--set", "models.persistent=false,statusPage.enabled=false,config.connectors.foreshock.replicas.sees_all=false",
		"--set", "monitoring.serviceMonitor=false,monitoring.rules=false,monitoring.dashboards=false")
	assert.Len(t, bare, 3, "a ConfigMap, a Deployment and a Service")
	assert.Contains(t, bare["ConfigMap"][0].Data["config.yaml"], "sees_all: false")

	for value, want := range map[string]string{"otlp.enabled=false": "would have no input", "prometheus.ulr=x": "ulr"} {
		output, err := exec.Command("helm", "template", chart, "--set", value).CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), want)
	}
}

func TestTheExamplesAreValid(t *testing.T) {
	t.Parallel()
	sidecar := objects(t, readText(t, "../../examples/kubernetes/sidecar.yaml"))["ConfigMap"][0].Data["config.yaml"]
	runToEnd(t, foreshock, "validate", "--config", writeText(t, "config.yaml", sidecar))
	runToEnd(t, foreshock, "validate", "--config", "../../examples/compose/foreshock.yaml")
	runToEnd(t, "promtool", "check", "config", "../../examples/compose/prometheus.yaml")
}

func TestEveryConfigInTheDocsIsValid(t *testing.T) {
	t.Parallel()
	block, checked := regexp.MustCompile("(?s)```ya?ml\n(.*?)```"), 0
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/*.md", "otelcol-config/*.md"} {
		pages, err := fs.Glob(os.DirFS("../.."), pattern)
		require.NoError(t, err)
		for _, page := range pages {
			for i, match := range block.FindAllStringSubmatch(readText(t, "../../"+page), -1) {
				checked++
				t.Run(fmt.Sprint(page, "#", i+1), func(t *testing.T) { checkShownConfig(t, match[1]) })
			}
		}
	}
	assert.Greater(t, checked, 3)
}

// checkShownConfig gives a block of YAML to the program that it is meant for.
func checkShownConfig(t *testing.T, text string) {
	var top map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &top))
	has := func(key string) bool { _, ok := top[key]; return ok }
	path := writeText(t, "shown.yaml", text)
	switch {
	case strings.HasPrefix(text, "# values.yaml"):
		renderChart(t, "--values", path)
	case has("scrape_configs"), has("rule_files"):
		runToEnd(t, "promtool", "check", "config", "--syntax-only", path)
	case has("authorization"), has("basic_auth"), has("tls_config"):
		top["job_name"] = "shown" // a job takes the same http_config
		runToEnd(t, "promtool", "check", "config", "--syntax-only", writeText(t, "job.yaml", asYAML(t, map[string]any{"scrape_configs": []any{top}})))
	case has("receivers"), has("processors"), has("connectors"), has("exporters"), has("extensions"), has("service"):
		// The Collector checks every component that is configured, so a fragment needs only some pipeline beside it.
		runToEnd(t, fullCollector, "validate", "--config", "../../otelcol-config/gateway.yaml", "--config", path)
	default:
		t.Log("checked only as YAML")
	}
}
