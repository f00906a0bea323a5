package glossary_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/glossary"
)

// Alerts and the status page link to the runbook by cause.
func TestEveryCauseHasARunbookEntry(t *testing.T) {
	runbook, err := os.ReadFile("../../docs/runbook.md")
	require.NoError(t, err)
	for cause := range glossary.Causes {
		assert.Contains(t, string(runbook), "### "+cause+"\n")
	}
}
