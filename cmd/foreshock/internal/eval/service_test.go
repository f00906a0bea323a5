package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
)

func TestASlowerScrapeSeesTheMeanOfEachRate(t *testing.T) {
	counters := map[sample.Feature]string{
		sample.Errors:     `http_server_requests_seconds_count{job="shop",status="500",outcome="SERVER_ERROR",uri="/a"}`,
		sample.Calls:      `http_client_requests_seconds_count{job="shop"}`,
		sample.CallTime:   `http_client_requests_seconds_sum{job="shop"}`,
		sample.Allocation: `jvm_gc_memory_allocated_bytes_total{job="shop"}`,
	}
	var text strings.Builder
	for step := range 9 {
		at := 1_800_000_000_000 + 10_000*int64(step)
		fmt.Fprintf(&text, "jvm_threads_live_threads{job=\"shop\"} %d %d\n", 20+step, at)
		for _, counter := range counters {
			fmt.Fprintf(&text, "%s %d %d\n", counter, 100+80*((step+2)/4), at) // in bursts, between the samples kept
		}
	}
	path := filepath.Join(t.TempDir(), "shop.prom")
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))

	samples, err := readSamples(t.Context(), []string{path}, Options{Every: 4})
	require.NoError(t, err)
	require.Len(t, samples, 3)
	for feature := range counters {
		assert.InDelta(t, 2, samples[2].Values[feature], 1e-9, feature)
	}
	assert.EqualValues(t, 28, samples[2].Values[sample.Threads])
}
