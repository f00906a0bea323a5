package foreshockprometheusexporter

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// gauges holds the latest value of each series, under the text that starts its
// line on /metrics. A scrape then has only the values to format, where a
// client library's registry would check, sort and encode every label again.
type gauges struct {
	expireAfter time.Duration

	mu       sync.Mutex
	families map[string]*family
	swept    time.Time
	namer    seriesNamer
}

// A family is the series of one metric.
type family struct {
	help   string
	series map[string]*gauge
	sorted []*gauge // nil after a series has come or gone
}

type gauge struct {
	name    string // with its labels
	value   float64
	updated time.Time
}

func newGauges(expireAfter time.Duration) *gauges {
	return &gauges{expireAfter: expireAfter, families: map[string]*family{}}
}

// update returns how many of md's points it used and how many series it now holds.
func (g *gauges) update(md pmetric.Metrics, now time.Time) (used, held int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, resource := range md.ResourceMetrics().All() {
		for _, scope := range resource.ScopeMetrics().All() {
			for _, m := range scope.Metrics().All() {
				if m.Type() == pmetric.MetricTypeGauge {
					used += g.updateMetric(m, now)
				}
			}
		}
	}
	// Scrapes expire series too, but there may be none.
	if now.Sub(g.swept) > g.expireAfter {
		g.expire(now)
	}
	return used, g.size()
}

func (g *gauges) updateMetric(m pmetric.Metric, now time.Time) (used int) {
	metric, err := metricNamer.Build(otlptranslator.Metric{Name: m.Name(), Unit: m.Unit(), Type: otlptranslator.MetricTypeGauge})
	if err != nil || metric == "" {
		return 0
	}
	f := g.families[metric]
	if f == nil {
		f = &family{help: helpEscaper.Replace(validText(m.Description())), series: map[string]*gauge{}}
		g.families[metric] = f
	}
	for _, point := range m.Gauge().DataPoints().All() {
		name, ok := g.namer.name(metric, point.Attributes())
		if !ok {
			continue
		}
		used++
		if point.Flags().NoRecordedValue() {
			delete(f.series, string(name))
			f.sorted = nil
			continue
		}
		s := f.series[string(name)]
		if s == nil {
			s = &gauge{name: string(name)}
			f.series[s.name], f.sorted = s, nil
		}
		s.value, s.updated = point.DoubleValue()+float64(point.IntValue()), now // one of the two is zero
	}
	return used
}

func (g *gauges) size() (series int) {
	for _, f := range g.families {
		series += len(f.series)
	}
	return series
}

func (g *gauges) expire(now time.Time) {
	g.swept = now
	maps.DeleteFunc(g.families, func(_ string, f *family) bool {
		maps.DeleteFunc(f.series, func(_ string, s *gauge) bool { return now.Sub(s.updated) > g.expireAfter })
		if len(f.series) != len(f.sorted) {
			f.sorted = nil
		}
		return len(f.series) == 0
	})
}

// A line is a series' name and value, with its family's comments before the first.
type line struct {
	text  string
	value float64
}

// snapshot copies the page, so that a slow scrape does not hold up the pipeline.
func (g *gauges) snapshot(now time.Time) []line {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire(now)
	lines := make([]line, 0, g.size())
	for _, metric := range slices.Sorted(maps.Keys(g.families)) {
		f := g.families[metric]
		if f.sorted == nil {
			f.sorted = slices.SortedFunc(maps.Values(f.series), func(a, b *gauge) int { return strings.Compare(a.name, b.name) })
		}
		comments := "# HELP " + metric + " " + f.help + "\n# TYPE " + metric + " gauge\n"
		for _, s := range f.sorted {
			lines, comments = append(lines, line{comments + s.name, s.value}), ""
		}
	}
	return lines
}

// write writes all series in Prometheus's text format.
func (g *gauges) write(w io.Writer, now time.Time) error {
	out := bufio.NewWriterSize(w, 64<<10)
	for _, l := range g.snapshot(now) {
		text := append(append(out.AvailableBuffer(), l.text...), ' ')
		if _, err := out.Write(append(strconv.AppendFloat(text, l.value, 'g', -1, 64), '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}
