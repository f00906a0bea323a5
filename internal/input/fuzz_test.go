package input_test

import (
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// FuzzRead checks what the engine relies on, whatever a file holds.
func FuzzRead(f *testing.F) {
	f.Add(`# TYPE jvm_gc_pause_seconds summary
jvm_gc_pause_seconds_sum{action="end of minor GC",pod="a-0"} 1 1770000000000
jvm_gc_pause_seconds_count{action="end of minor GC",pod="a-0"} 1 1770000000000
process_start_time_seconds{pod="a-0"} 1e9 1770000010000
process_cpu_usage{pod="a-0"} 1e308 1770000010000
system_cpu_count{pod="a-0"} 4 1770000010000
jvm_memory_used_bytes{area="heap",id="G1 Old Gen",pod="a-0"} 5 1770000010000`)
	f.Add(`container_cpu_usage_seconds_total{pod="a",container="b",id="/1"} 1 1770000000000
container_cpu_usage_seconds_total{pod="a",container="b",id="/1"} 2 1770000090000
container_memory_working_set_bytes{pod="a",container="b",id="/2"} 2 1770000090000
container_spec_cpu_quota{pod="a",container="b",id="/1"} 2
kube_pod_info{pod="a",node="n",host_ip="h",created_by_kind="Job",created_by_name="j-29012345"} 1
kube_job_status_active{job_name="j-29012345"} 1
node_cpu_seconds_total{instance="h:1",cpu="0",mode="idle"} 1
queue{pod="a"} 3`)
	f.Add(`{"resourceMetrics":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"a"}}]},"scopeMetrics":[{"metrics":[` +
		`{"name":"jvm.cpu.time","sum":{"aggregationTemporality":1,"dataPoints":[{"timeUnixNano":"1000000000","asDouble":1},` +
		`{"startTimeUnixNano":"1000000000","timeUnixNano":"9000000000","asDouble":2}]}}]}]}]}`)
	f.Add("time;a\n2026-01-01 10:00;1,5\n2026-01-01 10:01;2\n")
	f.Add(panel([]string{"jvm_memory_used_bytes{" + oldGen + "}", `{__name__="jvm_cpu_time_seconds_total", job="shop"}`, "queue"},
		"1 GiB,1.1 K,1", ",1.1 K,2", "2 MiB,1.2 K,", "3 B,1.4 K,4"))
	f.Add(matrixAnswer(ranged("jvm_cpu_time_seconds_total", 0, 300, 15, func(s int) int { return s / 40 }) + "," +
		ranged("jvm_class_count", 3, 99, 20, func(s int) int { return s })))
	f.Add(`[{"metric":{"__name__":"jvm_gc_duration_seconds"},"histogram":[17,{"count":"1","sum":"2"}]},{"metric":{},"value":[18,"1"]}]`)
	f.Add(linesOf("a", []int{0, year, 10, -year, hour, 20}))

	path := filepath.Join(f.TempDir(), "input")
	cfg := config.Input{Series: []config.CustomSeries{{Metric: "queue"}, {Metric: "queue", Kind: topology.Container}}}
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		latest := map[topology.Entity]time.Time{}
		_, _ = input.Read(t.Context(), []string{path}, cfg, func(batch sample.Batch) error { // a refusal is a fine answer
			for _, s := range batch.Samples {
				if last, ok := latest[s.Entity]; ok {
					require.True(t, s.Time.After(last), "time must rise within an entity")
				}
				latest[s.Entity] = s.Time
				require.NotEmpty(t, s.Entity.Workload.Name)
				for f, v := range &s.Values {
					require.False(t, math.IsInf(v, 0) || v < 0, "%v is %v", sample.Feature(f), v)
				}
				for _, custom := range s.Custom {
					require.False(t, math.IsInf(custom.Value, 0) || math.IsNaN(custom.Value))
				}
			}
			return nil
		})
	})
}

func TestSmallFilesThatUnpackToTooMuchAreRefused(t *testing.T) {
	zipped := func(text string) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return out.Bytes()
	}
	for want, parts := range map[string][2]string{
		"line 2 is longer than the limit of 1 MiB": {"time,a\n", strings.Repeat("1", 1<<20)},
		"256 MiB for its format":                   {`{"result":[`, strings.Repeat("1,", 1<<18)},
		"larger than the limit of 256 MiB":         {"time,a\n", strings.Repeat("1", 1<<19) + "\n"},
	} {
		// Members of a gzip file are read as one, so this is at least 2 GiB.
		bomb := append(zipped(parts[0]), bytes.Repeat(zipped(parts[1]), 4096)...)
		_, _, err := read(t, write(t, "bomb.gz", string(bomb)))
		require.ErrorContains(t, err, want)
	}
}
