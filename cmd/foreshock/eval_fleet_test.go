package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEvalScoresAFleetAsReplayWarns(t *testing.T) {
	var warned []map[string]string
	for _, row := range rows(t, "replay", recording) {
		if row["warning"] != "" {
			warned = append(warned, row)
		}
	}
	require.NotEmpty(t, warned)
	content, err := os.ReadFile(recording)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "shop.jsonl.gz"), content, 0o600))
	eval := func(labels string, flags ...string) map[string]string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "shop.labels.json"), []byte(labels), 0o600))
		return rows(t, append([]string{"eval", dir, "--methods", "foreshock"}, flags...)...)[0]
	}

	assert.NotEqual(t, "0", eval(`{}`)["false_warnings"])
	labels := fmt.Sprintf(`{"faults": [{"causes": ["another"], "spans": [{"replica": %q, "onset": %q, "end": %q}]}]}`,
		warned[0]["entity"], warned[0]["timestamp"], warned[len(warned)-1]["timestamp"])
	assert.Subset(t, eval(labels), map[string]string{"recall": "1", "misnamed": "1", "false_warnings": "0"})
	assert.Contains(t, eval(labels, "--runs")["finding"], "misnamed")

	_, err = run(t, "eval", dir, "--fit")
	assert.ErrorContains(t, err, "do not apply to a fleet")
}
