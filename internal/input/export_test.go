package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// panel returns a table as Grafana writes it, with a row every minute.
func panel(headers []string, rows ...string) string {
	text := `"Time"`
	for _, header := range headers {
		text += `,"` + strings.ReplaceAll(header, `"`, `""`) + `"`
	}
	for i, row := range rows {
		text += "\r\n" + timeAt(60*i).Format("2006-01-02 15:04:05,") + row
	}
	return text
}

const oldGen = `area="heap", id="G1 Old Gen", instance="a:80", job="shop"`

func assertHeap(t *testing.T, samples []sample.Sample) {
	require.Equal(t, []int{0, 60}, secondsOf(samples))
	assert.Equal(t, topology.JVM, samples[1].Entity.Kind)
	assert.Equal(t, "shop", samples[1].Entity.Workload.Name)
	assert.Equal(t, []float64{512 << 20, 1536 << 20}, []float64{samples[0].Values[sample.OldUsed], samples[1].Values[sample.OldUsed]})
}

func TestGrafanaExports(t *testing.T) {
	used := []string{"jvm_memory_used_bytes{" + oldGen + "}"}
	raw := panel(used, "536870912", "1610612736")
	for name, text := range map[string]string{
		"verbose legend":   "\ufeff" + raw,
		"automatic legend": panel([]string{`{__name__="jvm_memory_used_bytes", ` + oldGen + "}"}, "536870912", "1610612736"),
		"field and labels": panel([]string{"jvm_memory_used_bytes {" + oldGen + `, note="a\b, {c}"}`}, "536870912", "1610612736"),
		"for Excel":        "\ufeffsep=,\r\n" + raw,
		"UTF-16 with tabs": utf16(t, strings.NewReplacer(`","`, "\"\t\"", ":00,", ":00\t").Replace(raw)),
		"formatted":        panel(used, "512 MiB", "1.50 GiB", "", "undefined"),
	} {
		t.Run(name, func(t *testing.T) {
			samples, _, _ := readNoting(t, write(t, "Heap-data.csv", text))
			assertHeap(t, samples)
		})
	}
}

func TestPanelsAreReadTogether(t *testing.T) {
	const target = `{instance="a:80", job="shop"}`
	samples, _, _ := readNoting(t,
		write(t, "heap.csv", panel([]string{"jvm_memory_used_bytes{" + oldGen + "}", "p99"}, "512 MiB,250 ms", "1.5 GiB,1.5 s")),
		write(t, "files.csv", panel([]string{"process_files_open_files" + target}, "900", "1.2 K")),
		write(t, "cpu.csv", panel([]string{"process_cpu_usage" + target, "system_cpu_count" + target}, "45%,4", "50%,4")))
	jvm, custom := ofKind(samples, topology.JVM), ofKind(samples, topology.Custom)
	assertHeap(t, jvm)
	assert.Equal(t, []float64{1200, 2}, []float64{jvm[1].Values[sample.OpenFiles], jvm[1].Values[sample.CPU]})
	require.Len(t, custom, 2)
	assert.Equal(t, []sample.CustomValue{{Name: "p99", Value: 0.25}}, custom[0].Custom)
}

func TestColumnsThatDescribeNobodyStayCustom(t *testing.T) {
	for _, headers := range [][]string{
		{"process_open_fds", "up"},
		{"depth", "jvm_class_count"},
		{"jvm_class_count", "jvm_memory_used_bytes"},
		{`process_open_fds{job="a"}`, `up{job="a"}`},
		{`depth{job="a"}`, `{job="a"}`},
	} {
		samples, _, _ := readNoting(t, write(t, "queue.csv", panel(headers, "1,2")))
		require.Len(t, samples, 1, headers)
		assert.Equal(t, []sample.CustomValue{{Name: headers[0], Value: 1}, {Name: headers[1], Value: 2}}, samples[0].Custom)
	}
	_, _, notes := readNoting(t, write(t, "rate.csv", panel([]string{`{job="a"}`}, "1")))
	assert.Contains(t, strings.Join(notes, ""), `such as {job="a"}, are read as custom features`)

	samples, _, _ := readNoting(t, write(t, "shop.csv", panel([]string{"jvm_class_count"}, "1")))
	assert.Len(t, ofKind(samples, topology.JVM), 1)
}

func matrixAnswer(result string) string {
	return `{"status":"success","data":{"resultType":"matrix","result":[` + result + `]}}`
}

// ranged returns a series of a range query from one second to another.
func ranged(name string, from, to, step int, value func(second int) int) string {
	var values []string
	for s := from; s <= to; s += step {
		values = append(values, fmt.Sprintf(`[%d,"%d"]`, epoch+s, value(s)))
	}
	return fmt.Sprintf(`{"metric":{"__name__":%q,"job":"shop"},"values":[%s]}`, name, strings.Join(values, ","))
}

func TestSavedAnswers(t *testing.T) {
	const metric = `{"metric":{"__name__":"jvm_memory_used_bytes","area":"heap","id":"G1 Old Gen","job":"shop"},`
	first, second := `[1770000000,"536870912"]`, `[1770000060.000,"1610612736"]`
	series := metric + `"values":[` + first + "," + second + "]}"
	vector := func(value string) string {
		return `{"status":"success","data":{"resultType":"vector","result":[` + metric + `"value":` + value + "}]}}"
	}
	for name, text := range map[string]string{
		"matrix":           matrixAnswer(series),
		"pretty":           pretty(t, matrixAnswer(series)),
		"vectors":          vector(second) + vector(first),
		"overlapping":      matrixAnswer(series) + "\n" + vector(first),
		"slurped":          "[" + vector(first) + "," + vector(second) + "]",
		"data":             `{"resultType":"matrix","result":[` + series + "]}",
		"results":          "[" + metric + `"value":` + first + "}]\n[]\n[" + metric + `"value":` + second + "}]",
		"series":           series,
		"with other names": matrixAnswer(ranged("depth", 0, 60, 60, func(int) int { return 1 }) + "," + series),
	} {
		t.Run(name, func(t *testing.T) {
			samples, _, notes := readNoting(t, write(t, "answer.json", text))
			assertHeap(t, samples)
			assert.Empty(t, notes)
		})
	}
}

func TestNativeHistogramInAnAnswer(t *testing.T) {
	samples, _, _ := readNoting(t, write(t, "gc.json", matrixAnswer(`{"metric":{"__name__":"jvm_gc_duration_seconds","jvm_gc_name":"Copy"},"histograms":[`+
		`[1770000000,{"count":"10","sum":"1","buckets":[[0,"0.1","0.2","10"]]}],[1770000010,{"count":"30","sum":"2"}]]}`)))
	require.Len(t, samples, 2)
	assert.InDeltaSlice(t, []float64{2, 0.1}, []float64{samples[1].Values[sample.YoungGCRate], samples[1].Values[sample.GCTime]}, 1e-9)
}

func TestSeriesWithoutANameAreCustom(t *testing.T) {
	samples, _, notes := readNoting(t, write(t, "rate.json", matrixAnswer(`{"metric":{"pod":"p"},"values":[[1770000000,"NaN"],[1770000060,"2"]]}`)))
	require.Len(t, samples, 1)
	assert.Equal(t, []sample.CustomValue{{Name: `{pod="p"}`, Value: 2}}, samples[0].Custom)
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "without a __name__")
}

func TestAnswersThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"status":"error","errorType":"bad_data","error":"too many points"}`:      `line 1: the server refused the query, saying "too many points"`,
		`{"status":"success","data":{"resultType":"scalar","result":[1,"1"]}}`:     "line 1: the query gave a scalar",
		`{"metric":{},"value":[1e3,"1"]}`:                                          "line 1: not an answer of Prometheus' query API",
		`{"metric":{},"value":[9770000000000,"1"]}`:                                "line 1: 9770000000000 is no time",
		`{"metric":{},"value":[17,"1"]} {"metric":{},"value":[17,"2"]}`:            "two answers have different values for {}",
		"[" + ranged("jvm_class_count", 0, 0, 1, func(int) int { return 1 }) + ",": "line 1: the data is cut short",
		matrixAnswer(""): "is the answer to a query that matched no series",
	} {
		_, _, err := read(t, write(t, "bad.json", text))
		assert.ErrorContains(t, err, want)
	}
}

func TestCountersOnAGridFinerThanTheScrapes(t *testing.T) {
	for _, c := range []struct{ scrape, step int }{{60, 15}, {40, 15}, {60, 45}, {30, 30}} {
		cpu := ranged("jvm_cpu_time_seconds_total", 0, hour, c.step, func(s int) int { return 2 * ((s + 7) / c.scrape * c.scrape) })
		samples, _, _ := readNoting(t, write(t, "cpu.json", matrixAnswer(cpu)))
		require.InDelta(t, hour/c.scrape, len(samples), float64(hour/c.scrape)*0.4)
		for _, s := range samples[1:] {
			require.InDelta(t, 2, s.Values[sample.CPU], 0.03, "%+v at %v", c, s.Time)
		}
	}
}

func TestAStallOnAFineGridStaysOne(t *testing.T) {
	cpu := ranged("jvm_cpu_time_seconds_total", 0, hour, 15, func(s int) int { return (min(s, 1200) + max(s-1800, 0)) / 60 * 60 })
	samples, _, _ := readNoting(t, write(t, "cpu.json", matrixAnswer(cpu)))
	for _, s := range samples[1:] {
		want := 1.0
		if s.Time.After(timeAt(1200)) && !s.Time.After(timeAt(1800)) {
			want = 0
		}
		require.InDelta(t, want, s.Values[sample.CPU], 1e-9, s.Time)
	}
}

func TestWhatAQueryRepeatsOfADeadTargetIsDropped(t *testing.T) {
	cpu := ranged("jvm_cpu_time_seconds_total", 0, 1200+285, 15, func(s int) int { return min(s, 1200) })
	samples, _, _ := readNoting(t, write(t, "cpu.json", matrixAnswer(cpu)))
	assert.Equal(t, timeAt(1200), samples[len(samples)-1].Time)
}

func TestRoundedCounter(t *testing.T) {
	var rows []string
	for minute := range 100 {
		rows = append(rows, fmt.Sprintf("%.1f K", 50+0.01*float64(minute)+0.001))
	}
	samples, _, _ := readNoting(t, write(t, "cpu.csv", panel([]string{`jvm_cpu_time_seconds_total{job="a"}`}, rows...)))
	require.Greater(t, len(samples), 80)
	for _, s := range samples[1:] {
		require.InDelta(t, 10.0/60, s.Values[sample.CPU], 1e-6)
	}
}

func TestQueriesOnDifferentGrids(t *testing.T) {
	samples, _, _ := readNoting(t,
		write(t, "cpu.json", matrixAnswer(ranged("jvm_cpu_time_seconds_total", 0, hour, 20, func(s int) int { return s }))),
		write(t, "classes.json", matrixAnswer(ranged("jvm_class_count", 13, hour, 30, func(int) int { return 7 }))))
	require.Len(t, samples, hour/30)
	for _, s := range samples[1:] {
		require.InDeltaSlice(t, []float64{1, 7}, []float64{s.Values[sample.CPU], s.Values[sample.Classes]}, 1e-9)
	}
}
