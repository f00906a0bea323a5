package input_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
)

const (
	hour = 3600
	day  = 24 * hour
	year = 365 * day
)

// run returns the times of n measurements, in seconds after the epoch.
func run(from, n int) (seconds []int) {
	for i := range n {
		seconds = append(seconds, from+10*i)
	}
	return seconds
}

func point(second int) string {
	return fmt.Sprintf(`{"timeUnixNano":"%d000000000","asInt":"7"}`, epoch+second)
}

func request(instance string, points ...string) string {
	return fmt.Sprintf(`{"resourceMetrics":[{"resource":{"attributes":[{"key":"service.instance.id","value":{"stringValue":%q}}]},`+
		`"scopeMetrics":[{"metrics":[{"name":"jvm.class.count","gauge":{"dataPoints":[%s]}}]}]}]}`+"\n", instance, strings.Join(points, ","))
}

func each(seconds []int, line func(second int) string) string {
	var text strings.Builder
	for _, second := range seconds {
		text.WriteString(line(second))
	}
	return text.String()
}

func linesOf(instance string, seconds []int) string {
	return each(seconds, func(s int) string { return request(instance, point(s)) })
}

var recordings = map[string]func(seconds []int) string{
	"OTLP": func(seconds []int) string { return linesOf("a", seconds) },
	"Prometheus": func(seconds []int) string {
		return each(seconds, func(s int) string { return fmt.Sprintf("jvm_class_count 7 %d000\n", epoch+s) })
	},
	"table": func(seconds []int) string {
		return "time,depth\n" + each(seconds, func(s int) string { return timeAt(s).Format("2006-01-02 15:04:05") + ",7\n" })
	},
	"answer": func(seconds []int) string {
		return each(seconds, func(s int) string {
			return fmt.Sprintf(`{"metric":{"__name__":"jvm_class_count"},"value":[%d,"7"]}`, epoch+s)
		})
	},
}

func secondsOf(samples []sample.Sample) (seconds []int) {
	for _, s := range samples {
		seconds = append(seconds, int(s.Time.Unix()-epoch))
	}
	return seconds
}

func TestStraysAreSkippedAndCounted(t *testing.T) {
	a, b := run(0, 50), run(500, 50)
	for name, c := range map[string]struct {
		seconds      []int
		future, late uint64
	}{
		"in the middle":      {slices.Concat(a, run(year, 1), b), 1, 0},
		"first":              {slices.Concat(run(year, 1), a, b), 1, 0},
		"last":               {slices.Concat(a, b, run(year, 1)), 1, 0},
		"a run":              {slices.Concat(a, run(year, 20), b), 20, 0},
		"a run near the end": {slices.Concat(a, b[:48], run(year, 5), b[48:]), 5, 0},
		"several":            {slices.Concat(run(9*year, 1), a, run(year, 1), run(-year, 1), b, run(3*year, 2)), 4, 1},
		"first, behind":      {slices.Concat(run(-year, 3), a, b), 0, 3},
		"last, behind":       {slices.Concat(a, b, run(-year, 1)), 0, 1},
		"in 1970":            {slices.Concat(run(5-epoch, 1), a, run(60-epoch, 1), b), 0, 2},
	} {
		for format, recording := range recordings {
			t.Run(name+"/"+format, func(t *testing.T) {
				samples, stats, err := read(t, write(t, "shop", recording(c.seconds)))
				require.NoError(t, err)
				assert.Equal(t, run(0, 100), secondsOf(samples))
				assert.Equal(t, []uint64{c.future, c.late}, []uint64{stats.Skipped[features.Future], stats.Skipped[features.Late]})
			})
		}
	}
}

func TestGapsAreNoStrays(t *testing.T) {
	for name, seconds := range map[string][]int{
		"days":                slices.Concat(run(0, 100), run(3*day, 100)),
		"months, then little": slices.Concat(run(0, 100), run(200*day, 2)),
		"little, then months": slices.Concat(run(0, 2), run(200*day, 100)),
		"years":               slices.Concat(run(0, 100), run(2*year, 40), run(4*year, 100)),
		"daily":               {0, day, 2 * day, 3 * day, 5 * day},
	} {
		for format, recording := range recordings {
			t.Run(name+"/"+format, func(t *testing.T) {
				samples, _, err := read(t, write(t, "shop", recording(seconds)))
				require.NoError(t, err)
				assert.Equal(t, seconds, secondsOf(samples))
			})
		}
	}
	samples, _, err := read(t, write(t, "yearly", recordings["table"]([]int{0, year, 2 * year, 3 * year})))
	require.NoError(t, err)
	assert.Len(t, samples, 4)
}

func TestStraysAmongRequests(t *testing.T) {
	fleet := func(second int) string {
		return each(run(0, 100), func(pod int) string { return request(fmt.Sprint(pod), point(second)) })
	}
	skewed := func(by int) string {
		return each(run(0, 100), func(s int) string { return request("a", point(s)) + request("b", point(s)) + request("c", point(s+by)) })
	}
	for name, c := range map[string]struct {
		files           []string
		samples, future int
	}{
		"an hour ahead":      {[]string{linesOf("a", []int{0, 10, hour, 20, 30})}, 4, 1},
		"one point":          {[]string{request("a", point(0)) + request("a", point(year), point(10)) + request("a", point(20))}, 3, 1},
		"the only request":   {[]string{request("a", point(0), point(year), point(10))}, 2, 1},
		"a point in each":    {[]string{each(run(0, 99), func(s int) string { return request("a", point(s), point(s+year)) })}, 99, 99},
		"an unknown sender":  {[]string{linesOf("a", run(0, 50)) + linesOf("b", run(year, 3)) + linesOf("a", run(500, 50))}, 100, 3},
		"a fleet's round":    {[]string{each([]int{0, 10, day, 20, 30}, fleet)}, 400, 100},
		"one of two files":   {[]string{linesOf("a", []int{0, year, 20, 40}), linesOf("a", []int{10, 30, 50})}, 6, 1},
		"skew of minutes":    {[]string{skewed(20 * 60)}, 300, 0},
		"a wrong time zone":  {[]string{skewed(2 * hour)}, 300, 0},
		"files out of order": {[]string{linesOf("a", run(30*day, 5)) + linesOf("b", run(0, 100)) + linesOf("c", run(-9*day, 5))}, 110, 0},
		"years out of order": {[]string{linesOf("a", run(year, 100)) + linesOf("b", run(0, 300))}, 400, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []string
			for _, text := range c.files {
				paths = append(paths, write(t, "shop", text))
			}
			samples, stats, err := read(t, paths...)
			require.NoError(t, err)
			assert.Equal(t, []int{c.samples, c.future}, []int{len(samples), int(stats.Skipped[features.Future])})
		})
	}
}

func TestStandardInputStreamsPastAStray(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer w.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = r
	go w.WriteString(linesOf("a", slices.Concat(run(0, 400), run(year, 1), run(4000, 200)))) //nolint:errcheck // the reader stops early

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = input.Read(ctx, []string{input.Stdin}, config.Input{}, func(b sample.Batch) error {
		if slices.Contains(secondsOf(b.Samples), 5000) {
			cancel()
		}
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
}
