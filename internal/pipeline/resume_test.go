package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features"
)

func TestAShortHistoryThatPassesTheStoredDemandAddsToIt(t *testing.T) {
	s := newService(t, storedIn(t.TempDir()), undetected)
	s.serve(5 * time.Hour)
	history := func(minutes int) (all []pmetric.Metrics) {
		for range minutes {
			all = append(all, s.measure())
		}
		return all
	}
	leadIn := history(10)
	s.deliver(leadIn...)
	s.shutDown()

	s.restart()
	for _, md := range append(leadIn, history(30)...) {
		features.MarkHistory(md)
		s.deliver(md)
	}
	s.shutDown()
	stored, err := s.store.LoadDemand(t.Context(), shop.Workload)
	require.NoError(t, err)
	assert.InDelta(t, 5*60+40, len(stored.State.Demand.Values), 5)
}
