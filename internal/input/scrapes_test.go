package input_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func timeAt(second int) time.Time { return time.Unix(int64(epoch+second), 0).UTC() }

func saved(t *testing.T, name, content string, at time.Time) string {
	path := write(t, name, content)
	require.NoError(t, os.Chtimes(path, time.Time{}, at))
	return path
}

func readNoting(t *testing.T, paths ...string) (samples []sample.Sample, stats features.Stats, notes []string) {
	o := input.Options{Note: func(text string) { notes = append(notes, text) }}
	stats, err := o.Read(t.Context(), paths, func(b sample.Batch) error {
		samples = append(samples, b.Samples...)
		return nil
	})
	require.NoError(t, err)
	return samples, stats, notes
}

func ofKind(samples []sample.Sample, kind topology.Kind) []sample.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s sample.Sample) bool { return s.Entity.Kind != kind })
}

const clusterState = `kube_pod_info{namespace="n",pod="p",node="h",created_by_kind="StatefulSet",created_by_name="ledger"} 1
kube_pod_container_resource_requests{namespace="n",pod="p",container="app",resource="cpu"} 2
kube_pod_container_resource_limits{namespace="n",pod="p",container="app",resource="memory"} 900
`

func jvmScrape(pod string, cpu int) string {
	return fmt.Sprintf("jvm_cpu_time_seconds_total{namespace=\"n\",pod=%q,container=\"app\"} %d\n", pod, cpu)
}

func cadvisorScrape(second int) string {
	return fmt.Sprintf(`container_memory_working_set_bytes{namespace="n",pod="p",container="app",id="/1",image="i"} 500 %d000`, epoch+second)
}

func assertJoined(t *testing.T, s sample.Sample) {
	assert.Equal(t, "ledger", s.Entity.Workload.Name)
	assert.Equal(t, []float64{2, 900, 500}, []float64{s.Values[sample.CPURequest], s.Values[sample.MemoryLimit], s.Values[sample.MemoryWorkingSet]})
}

func TestScrapesJoinWheneverTheyWereSaved(t *testing.T) {
	for _, apart := range []int{0, 20, -300, 90 * day, -2 * year} {
		paths := []string{
			saved(t, "jvm.prom", jvmScrape("p", 1), timeAt(apart)),
			saved(t, "cadvisor.prom", cadvisorScrape(0), timeAt(day)),
			saved(t, "state.prom", clusterState, timeAt(-3*apart)),
		}
		for range paths {
			paths = append(paths[1:], paths[0])
			samples, _, notes := readNoting(t, paths...)
			assert.Empty(t, notes)
			require.Equal(t, []int{0, 0}, secondsOf(samples))
			assertJoined(t, samples[0])
			assertJoined(t, samples[1])
		}
	}
}

func TestSuccessiveScrapesKeepTheirIntervals(t *testing.T) {
	samples, _, _ := readNoting(t,
		saved(t, "jvm.2.prom", jvmScrape("p", 900), timeAt(year+hour)), saved(t, "jvm.1.prom", jvmScrape("p", 0), timeAt(year+hour-600)),
		write(t, "before.prom", cadvisorScrape(0)), write(t, "after.prom", cadvisorScrape(600)),
		saved(t, "state.prom", clusterState, timeAt(-day)))
	jvm := ofKind(samples, topology.JVM)
	require.Equal(t, []int{0, 600}, secondsOf(jvm))
	assertJoined(t, jvm[0])
	assertJoined(t, jvm[1])
	assert.InDelta(t, 1.5, jvm[1].Values[sample.CPU], 1e-9)
}

func TestScrapesOfALaterPodStayLater(t *testing.T) {
	var paths []string
	for second, pod := range map[int]string{0: "p", 10: "p", hour: "q", hour + 10: "q"} {
		paths = append(paths, saved(t, "jvm.prom", jvmScrape(pod, second), timeAt(second)))
	}
	samples, _, _ := readNoting(t, paths...)
	assert.Equal(t, []int{0, 10, hour, hour + 10}, secondsOf(samples))
}

func TestScrapesCopiedAtOnceGiveNoRate(t *testing.T) {
	for _, apart := range []time.Duration{0, 80 * time.Millisecond} {
		samples, stats, notes := readNoting(t,
			saved(t, "jvm.1.prom", jvmScrape("p", 0), timeAt(0)), saved(t, "jvm.2.prom", jvmScrape("p", 30), timeAt(0).Add(apart)))
		require.Len(t, samples, 1)
		assert.False(t, samples[0].Values.Has(sample.CPU))
		assert.EqualValues(t, 1, stats.Skipped[features.Duplicate])
		require.Len(t, notes, 1)
		assert.Regexp(t, `jvm.1.prom and .*jvm.2.prom .* touch -d`, notes[0])
	}
}
