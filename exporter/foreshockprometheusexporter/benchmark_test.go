package foreshockprometheusexporter_test

import (
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/seriestest"
)

func BenchmarkFleet(b *testing.B) {
	for _, work := range [][2]string{{"consume"}, {"metrics", "/metrics"}, {"overview", "/api/overview"}} {
		b.Run(work[0], func(b *testing.B) {
			b.Run("small", func(b *testing.B) { benchmarkFleet(b, 100, work[1]) })
			b.Run("large", func(b *testing.B) { benchmarkFleet(b, 50_000, work[1]) })
		})
	}
}

// benchmarkFleet times getting a path or, with none, taking in a round of results.
func benchmarkFleet(b *testing.B, entities int, path string) {
	e, url := start(b, map[string]any{})
	md := seriestest.Fleet(entities).Metrics
	require.NoError(b, e.ConsumeMetrics(b.Context(), md))
	b.ReportAllocs()
	for b.Loop() {
		if path == "" {
			require.NoError(b, e.ConsumeMetrics(b.Context(), md))
			continue
		}
		request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url+path, http.NoBody)
		require.NoError(b, err)
		request.Header.Set("Accept-Encoding", "gzip") // as Prometheus does, and so not unpacked here
		response, err := http.DefaultClient.Do(request)
		require.NoError(b, err)
		require.Equal(b, http.StatusOK, response.StatusCode)
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(b, errors.Join(err, response.Body.Close()))
	}
}
