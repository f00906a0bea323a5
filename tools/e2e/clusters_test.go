//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Behind a server that holds several clusters, an autoscaler gets its own cluster's advice or none.
func TestTheAutoscalersQueriesNeverGiveAnotherClustersAdvice(t *testing.T) {
	t.Parallel()
	type advice struct {
		labels string
		count  int // zero for none
	}
	prod, staging := advice{`cluster="hub", k8s_cluster_name="prod"`, 10}, advice{`cluster="hub", k8s_cluster_name="staging"`, 2}
	var tests []any
	for name, c := range map[string]struct {
		all     []advice
		matcher string
		want    int
	}{
		"no cluster":           {[]advice{{`job="a"`, 3}}, "", 3},
		"one cluster":          {[]advice{prod}, "", 10},
		"seen from two places": {[]advice{prod, {`cluster="spare", k8s_cluster_name="prod"`, 10}}, "", 10},
		"two":                  {[]advice{prod, staging}, "", 0},
		"two, one picked":      {[]advice{prod, staging}, `k8s_cluster_name="staging", `, 2},
		"two, one unadvised":   {[]advice{prod, {staging.labels, 0}}, "", 0},
		"a Foreshock in each":  {[]advice{{`cluster="prod"`, 10}, {`cluster="staging"`, 2}}, "", 0},
	} {
		var input, checks, want []map[string]any
		for _, a := range c.all {
			labels := fmt.Sprintf(`{k8s_namespace_name="shop", workload="checkout", %s}`, a.labels)
			input = append(input, map[string]any{"series": "foreshock_replicas_reason" + labels, "values": "1"})
			if a.count > 0 {
				input = append(input, map[string]any{"series": "foreshock_replicas_recommended" + labels, "values": fmt.Sprint(a.count)})
			}
		}
		if c.want > 0 {
			want = append(want, map[string]any{"labels": `{k8s_namespace_name="shop", workload="checkout"}`, "value": c.want})
		}
		for _, query := range autoscalerQueries(t) {
			checks = append(checks, map[string]any{"expr": strings.ReplaceAll(query, "{", "{"+c.matcher), "exp_samples": want})
		}
		tests = append(tests, map[string]any{"name": name, "interval": "1m", "input_series": input, "promql_expr_test": checks})
	}
	runToEnd(t, "promtool", "test", "rules", writeText(t, "queries.yaml", asYAML(t, map[string]any{"tests": tests})))
}

func TestAPageInhibitsOnlyWhatItCovers(t *testing.T) {
	t.Parallel()
	const page = `foreshock_warning{k8s_cluster_name="prod",k8s_namespace_name="shop",workload="db",entity="db-0",cause="deadlock"} 1
foreshock_warning{k8s_cluster_name="staging",k8s_namespace_name="shop",workload="db",entity="db-0",cause="slowdown"} 1
foreshock_warning{workload="billing",entity="vm:1",cause="crash_loop"} 1
foreshock_warning{workload="billing",entity="vm:2",cause="crash_loop"} 1
foreshock_warning{workload="billing",entity="vm:3",cause="deadlock"} 1
foreshock_warning_urgent{k8s_cluster_name="prod",k8s_namespace_name="shop",workload="db",entity="db-0",cause="deadlock"} 1
foreshock_warning_urgent{workload="billing",entity="vm:1",cause="crash_loop"} 1
foreshock_warning_urgent{workload="billing",entity="vm:2",cause="crash_loop"} 1
foreshock_warning_urgent{workload="billing",entity="vm:3",cause="deadlock"} 1
`
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, page)
	}))
	t.Cleanup(target.Close)
	monitor := startMonitoring(t, target.Listener.Addr().String())

	assert.Equal(t, "prod", monitor.awaitPage(t, "firing", "db").Labels["cluster"])
	monitor.awaitPage(t, "firing", "billing")
	require.Eventually(t, func() bool { return len(monitor.notifications("firing", "cluster", "staging")) > 0 }, time.Minute, 100*time.Millisecond)
	assert.Empty(t, monitor.notifications("firing", "cause", "deadlock"))
	for _, n := range monitor.notifications("firing", "workload", "billing") {
		assert.Equal(t, map[string]string{"alertname": "ForeshockFailureImminent", "severity": "critical", "workload": "billing"}, n.Labels)
	}
}
