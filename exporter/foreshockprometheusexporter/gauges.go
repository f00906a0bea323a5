package foreshockprometheusexporter

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// gauges holds the latest value of each series. It is a prometheus.Gatherer of
// its own, because a registry would check and sort every label at each scrape.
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
	series map[seriesID]*gauge
	sorted []*gauge // nil after a series has come or gone
}

type gauge struct {
	labels  []*dto.LabelPair // never changed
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
		f = &family{help: validText(m.Description()), series: map[seriesID]*gauge{}}
		g.families[metric] = f
	}
	for _, point := range m.Gauge().DataPoints().All() {
		id, ok := g.namer.identify(point.Attributes())
		if !ok {
			continue
		}
		used++
		if point.Flags().NoRecordedValue() {
			delete(f.series, id)
			f.sorted = nil
			continue
		}
		s := f.series[id]
		if s == nil {
			s = &gauge{labels: g.namer.pairs()}
			f.series[id], f.sorted = s, nil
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
		maps.DeleteFunc(f.series, func(_ seriesID, s *gauge) bool { return now.Sub(s.updated) > g.expireAfter })
		if len(f.series) != len(f.sorted) {
			f.sorted = nil
		}
		return len(f.series) == 0
	})
}

func byLabels(a, b *gauge) int {
	return slices.CompareFunc(a.labels, b.labels, func(a, b *dto.LabelPair) int {
		if a == b {
			return 0
		}
		return cmp.Or(strings.Compare(a.GetName(), b.GetName()), strings.Compare(a.GetValue(), b.GetValue()))
	})
}

// Gather copies the values, so that a slow scrape does not hold up the pipeline.
func (g *gauges) Gather() ([]*dto.MetricFamily, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire(time.Now())
	var families []*dto.MetricFamily
	for _, name := range slices.Sorted(maps.Keys(g.families)) {
		f := g.families[name]
		if f.sorted == nil {
			f.sorted = slices.SortedFunc(maps.Values(f.series), byLabels)
		}
		copies := make([]struct {
			metric dto.Metric
			gauge  dto.Gauge
			value  float64
		}, len(f.sorted))
		metrics := make([]*dto.Metric, len(f.sorted))
		for i, s := range f.sorted {
			c := &copies[i]
			c.value, c.gauge.Value, c.metric.Gauge, c.metric.Label = s.value, &c.value, &c.gauge, s.labels
			metrics[i] = &c.metric
		}
		families = append(families, &dto.MetricFamily{Name: &name, Help: &f.help, Type: dto.MetricType_GAUGE.Enum(), Metric: metrics})
	}
	return families, nil
}
