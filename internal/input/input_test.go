package input_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

const epoch = 1_770_000_000

// otlp returns a line in which a JVM has used half a core since the epoch.
func otlp(instance string, second int) string {
	return fmt.Sprintf(`{"resourceMetrics":[{"resource":{"attributes":[{"key":"service.instance.id","value":{"stringValue":%q}}]},`+
		`"scopeMetrics":[{"metrics":[{"name":"jvm.cpu.time","sum":{"aggregationTemporality":2,"isMonotonic":true,`+
		`"dataPoints":[{"timeUnixNano":"%d000000000","asDouble":%g}]}}]}]}]}`+"\n", instance, epoch+second, float64(second)/2)
}

func pretty(t *testing.T, line string) string {
	var b bytes.Buffer
	require.NoError(t, json.Indent(&b, []byte(line), "", "  "))
	return b.String()
}

func zipped(t *testing.T, text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	require.NoError(t, errors.Join(err, w.Close()))
	return b.String()
}

func utf16(t *testing.T, text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, paths ...string) ([]sample.Sample, features.Stats, error) {
	var samples []sample.Sample
	stats, err := input.Read(t.Context(), paths, config.Input{}, func(b sample.Batch) error {
		samples = append(samples, b.Samples...)
		return nil
	})
	return samples, stats, err
}

func TestFormsOfOTLP(t *testing.T) {
	a, b := otlp("a", 0), otlp("a", 10)
	for name, content := range map[string]string{
		"lines":            a + "\n" + b,
		"gzipped":          zipped(t, a) + zipped(t, b),
		"Windows":          utf16(t, strings.ReplaceAll(a+b, "\n", "\r\n")),
		"pretty":           pretty(t, a) + pretty(t, b),
		"array":            "[" + a + "," + b + "]",
		"no line breaks":   strings.ReplaceAll(a+b, "\n", ""),
		"with other lines": `{"resourceLogs":[]}` + "\n" + strings.TrimSpace(a) + b,
	} {
		t.Run(name, func(t *testing.T) {
			samples, _, err := read(t, write(t, "any.name", content))
			require.NoError(t, err)
			require.Len(t, samples, 2)
			assert.InDelta(t, 0.5, samples[1].Values[sample.CPU], 1e-9)
		})
	}
}

func TestFilesAreMergedInTimeOrder(t *testing.T) {
	samples, stats, err := read(t,
		write(t, "later", otlp("a", 20)+otlp("a", 30)),
		write(t, "queue.csv", fmt.Sprintf("time,depth\n%d,1\n%d,2\n", epoch+25, epoch+1)),
		write(t, "other", otlp("b", 5)+otlp("b", 15)),
		write(t, "earlier", otlp("a", 0)+otlp("a", 10)+otlp("a", 20)))
	require.NoError(t, err)

	var order []string
	for _, s := range samples {
		order = append(order, fmt.Sprint(s.Entity.Name, s.Time.Unix()-epoch))
	}
	assert.Equal(t, []string{"a0", "queue1", "b5", "a10", "b15", "a20", "queue25", "a30"}, order)
	assert.EqualValues(t, 8, stats.Accepted)
	assert.EqualValues(t, 1, stats.Skipped[features.Duplicate])
	assert.Equal(t, 3, stats.Entities)
}

func TestTable(t *testing.T) {
	const text = "Report 2026\ntime,wait,depth,Label\n1770000000,,3,0\n1770000060,,,0\n1770000120,0.5,4,1\n"
	for name, content := range map[string]string{
		"plain": text, "gzipped": zipped(t, text), "byte-order mark": "\ufeff" + text,
		"UTF-16": utf16(t, text), "carriage returns": strings.ReplaceAll(text, "\n", "\r"),
	} {
		t.Run(name, func(t *testing.T) {
			samples, _, err := read(t, write(t, "queue.train.csv", content))
			require.NoError(t, err)
			require.Len(t, samples, 2)
			assert.Equal(t, topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: "queue"}, Kind: topology.Custom}, Name: "queue"}, samples[0].Entity)
			assert.Equal(t, []sample.CustomValue{{Name: "depth", Value: 3}}, samples[0].Custom)
			assert.Equal(t, []sample.CustomValue{{Name: "depth", Value: 4}, {Name: "wait", Value: 0.5}}, samples[1].Custom)
			assert.False(t, samples[0].Values.Has(sample.CPU))
		})
	}
}

func TestPrometheusScrapes(t *testing.T) {
	scrape := func(name string, n int) string {
		path := write(t, name, fmt.Sprintf(`# TYPE target_info gauge
target_info{service_name="shop",service_instance_id="shop-1"} 1
# TYPE jvm_cpu_time_seconds_total counter
jvm_cpu_time_seconds_total %d
# TYPE jvm_gc_duration_seconds histogram
jvm_gc_duration_seconds_bucket{jvm_gc_name="Copy",le="+Inf"} %[1]d
jvm_gc_duration_seconds_count{jvm_gc_name="Copy"} %[1]d
jvm_gc_duration_seconds_sum{jvm_gc_name="Copy"} 0.%[1]d
# TYPE http_server_request_duration_seconds summary
http_server_request_duration_seconds_count %[1]d0
http_server_request_duration_seconds_sum 1
jvm_memory_used_bytes{jvm_memory_pool_name="Tenured Gen",pod=""} 64`, n))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(epoch+10*n), 0)))
		return path
	}
	samples, _, err := read(t, scrape("b.prom", 2), scrape("a.prom", 1))
	require.NoError(t, err)
	require.Len(t, samples, 2)
	got := samples[1]
	assert.Equal(t, []string{"shop", "shop-1"}, []string{got.Entity.Workload.Name, got.Entity.Name})
	assert.InDeltaSlice(t, []float64{0.1, 0.1, 0.01, 1, 64}, []float64{
		got.Values[sample.CPU], got.Values[sample.YoungGCRate], got.Values[sample.GCTime], got.Values[sample.Requests], got.Values[sample.OldUsed],
	}, 1e-9)
}

func TestPrometheusTimestamps(t *testing.T) {
	for name, content := range map[string]string{
		"classic": "jvm_cpu_time_seconds_total 5 1770000010000\njvm_cpu_time_seconds_total 0 1770000000000\n",
		"two scrapes": "# TYPE jvm_cpu_time_seconds_total counter\njvm_cpu_time_seconds_total{a=\"} \\\"#\"} 0 1770000000000\n" +
			"# TYPE jvm_cpu_time_seconds_total counter\njvm_cpu_time_seconds_total{a=\"} \\\"#\"} 5 1770000010000\n",
		"OpenMetrics": "# TYPE jvm info\njvm_info{v=\"2 1\"} 1\n# TYPE jvm_cpu_time_seconds counter \n" +
			"jvm_cpu_time_seconds_total 0 1770000000\njvm_cpu_time_seconds_total 5 1770000010.0 # {trace_id=\"1\"} 1\n# EOF\n",
	} {
		t.Run(name, func(t *testing.T) {
			samples, _, err := read(t, write(t, "shop.1.txt", content))
			require.NoError(t, err)
			require.Len(t, samples, 2)
			assert.Equal(t, "shop", samples[1].Entity.Workload.Name)
			assert.InDelta(t, 0.5, samples[1].Values[sample.CPU], 1e-9)
		})
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	line := otlp("a", 0)
	whole := zipped(t, line+otlp("a", 1))
	for want, content := range map[string]string{
		"line 3: not an OTLP JSON request":                  line + "\n" + line[:90],
		"line 2: not an OTLP JSON request":                  line + strings.TrimSuffix(line, "}\n"),
		"line 4: not valid JSON":                            "\n{\n\"resourceMetrics\":\n oops}",
		"line 3: the data is cut short":                     whole[:len(whole)-4],
		"is JSON but holds no OTLP metrics":                 `{"status":"success"}`,
		"line 2: not Prometheus text":                       "# TYPE a gauge\njvm_class_count{ 1\n",
		"line 2 is longer than the limit of 1 MiB":          "time,a\n" + strings.Repeat("1", 2<<20),
		"line 3, column \"a\"":                              "time,a\n1770000000,1\n1770000001,x\n",
		"line 2: not Prometheus text: a series is repeated": "jvm_class_count 1\njvm_class_count 2\n",
		"is empty":    " \n",
		"is not text": "PK\x03\x04\x00",
	} {
		path := write(t, "bad", content)
		_, _, err := read(t, path)
		assert.ErrorContains(t, err, path+": "+want)
	}
}

func TestPathsThatAreNoFile(t *testing.T) {
	_, _, err := read(t, t.TempDir())
	require.ErrorContains(t, err, "is a directory; name the files in it")
	_, _, err = read(t, filepath.Join(t.TempDir(), "missing"))
	require.ErrorIs(t, err, os.ErrNotExist)
	_, _, err = read(t, "-", "-")
	require.ErrorContains(t, err, "only once")
}

func TestStandardInput(t *testing.T) {
	f, err := os.Open(write(t, "piped", otlp("a", 0)))
	require.NoError(t, err)
	defer f.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = f

	samples, _, err := read(t, "-")
	require.NoError(t, err)
	assert.Len(t, samples, 1)
}

func TestReadingCanBeStopped(t *testing.T) {
	paths := []string{write(t, "a", otlp("a", 0)+otlp("a", 1))}
	full := errors.New("disk full")
	_, err := input.Read(t.Context(), paths, config.Input{}, func(sample.Batch) error { return full })
	require.ErrorIs(t, err, full)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = input.Read(ctx, paths, config.Input{}, func(sample.Batch) error { cancel(); return nil })
	require.ErrorIs(t, err, context.Canceled)
}

func TestRequestsKeepTheirOrder(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		text.WriteString(otlp(fmt.Sprint(i), i))
	}
	n := 0
	for md, err := range input.Requests(strings.NewReader(zipped(t, text.String()))) {
		require.NoError(t, err)
		assert.Equal(t, map[string]any{"service.instance.id": fmt.Sprint(n)}, md.ResourceMetrics().At(0).Resource().Attributes().AsRaw())
		n++
	}
	assert.Equal(t, 100, n)
}
