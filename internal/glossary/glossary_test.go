package glossary_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/glossary"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/signals"
)

// Alerts and the status page link to the runbook by cause.
func TestEveryCauseHasWordsAndARunbookEntry(t *testing.T) {
	runbook, err := os.ReadFile("../../docs/runbook.md")
	require.NoError(t, err)
	require.NotEmpty(t, glossary.Causes)
	for cause, entry := range glossary.Causes {
		assert.NotEmpty(t, entry.Meaning, cause)
		assert.NotEmpty(t, entry.Next, cause)
		assert.Contains(t, string(runbook), "### "+cause+"\n")
	}
}

func TestEveryWatchedFeatureIsExplained(t *testing.T) {
	watched, explained := map[string]bool{}, map[string]bool{}
	for s := signals.FirstActivity; s < signals.FirstStock+signals.StockCount; s++ {
		watched[s.String()] = true
	}
	for _, f := range preset.PublishedFeatures {
		watched[f.String()] = true
	}
	for _, f := range glossary.Features {
		explained[f.Name] = true
	}
	assert.Equal(t, watched, explained)
}
