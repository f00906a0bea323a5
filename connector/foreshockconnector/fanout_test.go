package foreshockconnector_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

func TestSharedInputPassesOnUnchangedAndScoresAreValues(t *testing.T) {
	h, r := newHarness(t, nil).start(), newRecorder()
	assert.False(t, h.connector.Capabilities().MutatesData)
	before := r.teach(h)

	for range 30 {
		r.now = r.now.Add(time.Second)
		shared, original := pmetric.NewMetrics(), pmetric.NewMetrics()
		r.Read(shared, r.now)
		shared.CopyTo(original)
		shared.MarkReadOnly()
		require.NoError(t, h.connector.ConsumeMetrics(t.Context(), shared))
		var marshaler pmetric.ProtoMarshaler
		want, _ := marshaler.MarshalMetrics(original)
		got, err := marshaler.MarshalMetrics(shared)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}

	// The harness puts every label but identity into a series' name, so a score in one would rename it.
	const score = "foreshock.anomaly.score"
	require.Contains(t, before, score)
	h.await("the same series with a new value", func(series map[string]float64) bool {
		r.play(h, 1)
		now, ok := series[score]
		return ok && now != before[score]
	})
}
