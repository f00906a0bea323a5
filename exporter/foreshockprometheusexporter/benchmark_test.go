package foreshockprometheusexporter_test

import (
	"fmt"
	"io"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/seriestest"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports CPU time too, which counts the garbage collector and holds on a busy machine.
func measure(b *testing.B, name string, work func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		before := cpuTime(b)
		for b.Loop() {
			work()
		}
		b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

func BenchmarkFleet(b *testing.B) {
	for _, entities := range []int{100, 10_000, 50_000} {
		e, url := start(b, map[string]any{})
		md := seriestest.Fleet(entities).Metrics
		consume := func() { require.NoError(b, e.ConsumeMetrics(b.Context(), md)) }
		get := func(path string) func() {
			return func() {
				request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url+path, http.NoBody)
				require.NoError(b, err)
				request.Header.Set("Accept-Encoding", "gzip") // as Prometheus does, and so not unpacked here
				response, err := http.DefaultClient.Do(request)
				require.NoError(b, err)
				defer response.Body.Close()
				require.Equal(b, http.StatusOK, response.StatusCode)
				_, err = io.Copy(io.Discard, response.Body)
				require.NoError(b, err)
			}
		}
		consume()
		measure(b, fmt.Sprint(entities, "/consume"), consume)
		measure(b, fmt.Sprint(entities, "/metrics"), get("/metrics"))
		measure(b, fmt.Sprint(entities, "/overview"), get("/api/overview"))
	}
}
