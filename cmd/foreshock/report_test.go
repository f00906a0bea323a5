package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReportLeavesTheRowsAsTheyAre(t *testing.T) {
	table, report := queueTable(t, "queue.csv", 40, 40), filepath.Join(t.TempDir(), "report.html")
	assert.Equal(t, rows(t, "replay", table), rows(t, "replay", "--html", report, table))
	page, err := os.ReadFile(report)
	require.NoError(t, err)
	assert.Contains(t, string(page), `"title":"queue.csv"`)
	assert.Contains(t, string(page), `"unscored":{"learning":1}`)
}

func TestAReportSpoilsNoFile(t *testing.T) {
	table, earlier := queueTable(t, "queue.csv", 20, 20), write(t, "report.html", "earlier")
	for want, args := range map[string][]string{
		"it must be the file to write, ending in .html":  {table, table},
		"cannot write missing/report.html: no such file": {"missing/report.html", table},
		"missing.csv": {earlier, "missing.csv"},
	} {
		out, err := run(t, append([]string{"replay", "--html"}, args...)...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out)
	}
	content, err := os.ReadFile(earlier)
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(content))
}
