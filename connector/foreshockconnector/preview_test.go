package foreshockconnector_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features"
)

const deadlock = "foreshock.warning deadlock"

// marked returns the next seconds of a recorder, as one request that has been over OTLP.
func (r *recorder) marked(t *testing.T, seconds int, mark func(pmetric.Metrics)) pmetric.Metrics {
	md := pmetric.NewMetrics()
	for range seconds {
		r.now = r.now.Add(time.Second)
		r.Read(md, r.now)
	}
	mark(md)
	wire, err := (&pmetric.ProtoMarshaler{}).MarshalMetrics(md)
	require.NoError(t, err)
	md, err = (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(wire)
	require.NoError(t, err)
	return md
}

func TestAPreviewReportsAStoredWarningUntilTheHistoryHasCaughtUp(t *testing.T) {
	stored := settings{"models": settings{"directory": t.TempDir()}, "expire_after": "1h"}
	h, present := newHarness(t, stored).start(), newRecorder()
	present.teach(h)
	present.Blocked = 20
	present.play(h, 300)
	h.awaitSeries(deadlock)
	h.stop()

	// A batch processor may put the two into one request.
	h, past := newHarness(t, stored).start(), newRecorder()
	both := past.marked(t, 60, features.MarkHistory)
	present.marked(t, 2, features.MarkPreview).ResourceMetrics().MoveAndAppendTo(both.ResourceMetrics())
	both.MarkReadOnly()
	require.NoError(t, h.connector.ConsumeMetrics(t.Context(), both))
	h.awaitSeries(deadlock)

	// Had the preview gone into the main pipeline, these would be too old to count.
	past.play(h, 60)
	h.await("the main pipeline's results", func(series map[string]float64) bool {
		return series[deadlock] == 0 && series["foreshock.entity.state scoring"] == 1
	})
}

func TestAPreviewNeitherTrainsNorWrites(t *testing.T) {
	directory := t.TempDir()
	h := newHarness(t, settings{"models": settings{"directory": directory}}).start()
	require.NoError(t, h.connector.ConsumeMetrics(t.Context(), newRecorder().marked(t, 3600, features.MarkPreview)))
	assert.Zero(t, h.awaitSeries("foreshock.entity.state learning")["foreshock.learning.progress"])
	h.stop()
	files, err := os.ReadDir(directory)
	require.NoError(t, err)
	assert.Empty(t, files)
}
