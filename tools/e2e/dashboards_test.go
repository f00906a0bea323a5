//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkDashboards asserts that every query of every dashboard has had data, for one workload or another.
func (m *monitoring) checkDashboards(t *testing.T, workloads ...string) {
	paths, err := filepath.Glob("../../examples/grafana/dashboards/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	checked := 0
	for _, path := range paths {
		for _, query := range dashboardQueries(t, path) {
			checked++
			assert.True(t, slices.ContainsFunc(workloads, func(workload string) bool {
				filled := strings.NewReplacer("$workload", workload, "$cluster", ".*", "$namespace", ".*", "$entity", ".*", "$instance", ".*", "$__rate_interval", "10s").Replace(query)
				require.NotContains(t, filled, "$")
				return m.everHad(t, filled)
			}), "%s: no data for %s", filepath.Base(path), query)
		}
	}
	t.Logf("ran %d dashboard queries", checked)
}

// dashboardQueries returns the PromQL of a dashboard's panels, annotations and variables.
func dashboardQueries(t *testing.T, path string) (queries []string) {
	type target struct{ Expr string }
	var dashboard struct {
		Panels      []struct{ Targets []target }
		Annotations struct{ List []target }
		Templating  struct {
			List []struct{ Type, Query string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(readText(t, path)), &dashboard))
	targets := dashboard.Annotations.List
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		targets = append(targets, panel.Targets...)
	}
	for _, target := range targets {
		queries = append(queries, target.Expr)
	}
	labelValues := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, labelValues.ReplaceAllString(variable.Query, `($1) unless on ($2) vector(1)`)) // those that have the label
		}
	}
	return queries
}
