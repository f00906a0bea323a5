package foreshockprometheusexporter

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// gauges holds the latest value of each series. It is a prometheus.Collector.
type gauges struct {
	expireAfter time.Duration

	mu     sync.Mutex
	series map[string]*gauge
	swept  time.Time
	key    []byte
}

// gauge is one series. A copy of it is a prometheus.Metric.
type gauge struct {
	desc    *prometheus.Desc
	labels  []*dto.LabelPair
	value   float64
	updated time.Time
}

func (g gauge) Desc() *prometheus.Desc { return g.desc }

func (g gauge) Write(m *dto.Metric) error {
	m.Label, m.Gauge = g.labels, &dto.Gauge{Value: &g.value}
	return nil
}

func newGauges(expireAfter time.Duration) *gauges {
	return &gauges{expireAfter: expireAfter, series: map[string]*gauge{}}
}

// The names come out as they do from the Collector's other Prometheus exporters.
var (
	metricNamer = otlptranslator.NewMetricNamer("", otlptranslator.UnderscoreEscapingWithSuffixes)
	labelNamer  = otlptranslator.LabelNamer{}
)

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
	return used, len(g.series)
}

func (g *gauges) updateMetric(m pmetric.Metric, now time.Time) (used int) {
	name, err := metricNamer.Build(otlptranslator.Metric{Name: m.Name(), Unit: m.Unit(), Type: otlptranslator.MetricTypeGauge})
	if err != nil {
		return 0
	}
	desc := prometheus.NewDesc(name, m.Description(), nil, nil)
	for _, point := range m.Gauge().DataPoints().All() {
		g.key = appendKey(g.key[:0], name, point.Attributes())
		series := g.series[string(g.key)]
		switch {
		case point.Flags().NoRecordedValue():
			delete(g.series, string(g.key))
			used++
			continue
		case series == nil:
			labels, err := labelPairs(point.Attributes())
			if err != nil {
				continue
			}
			series = &gauge{desc: desc, labels: labels}
			g.series[string(g.key)] = series
		}
		series.value, series.updated = point.DoubleValue()+float64(point.IntValue()), now // one of the two is zero
		used++
	}
	return used
}

// appendKey identifies a series, whatever the order of its attributes.
func appendKey(key []byte, name string, attributes pcommon.Map) []byte {
	pairs := make([][2]string, 0, 8)
	for k, v := range attributes.All() {
		pairs = append(pairs, [2]string{k, v.AsString()})
	}
	slices.SortFunc(pairs, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	key = append(append(key, name...), 0)
	for _, pair := range pairs {
		for _, text := range pair {
			key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		}
	}
	return key
}

func labelPairs(attributes pcommon.Map) ([]*dto.LabelPair, error) {
	pairs := make([]*dto.LabelPair, 0, attributes.Len())
	for k, v := range attributes.All() {
		name, err := labelNamer.Build(k)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, &dto.LabelPair{Name: &name, Value: new(strings.ToValidUTF8(v.AsString(), "\uFFFD"))})
	}
	slices.SortFunc(pairs, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
	return pairs, nil
}

func (g *gauges) expire(now time.Time) {
	g.swept = now
	maps.DeleteFunc(g.series, func(_ string, s *gauge) bool { return now.Sub(s.updated) > g.expireAfter })
}

// Describe sends nothing, which tells the registry that the series come and go.
func (g *gauges) Describe(chan<- *prometheus.Desc) {}

// Collect sends copies, so that a slow scrape does not hold up the pipeline.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	g.mu.Lock()
	g.expire(time.Now())
	copies := make([]gauge, 0, len(g.series))
	for _, s := range g.series {
		copies = append(copies, *s)
	}
	g.mu.Unlock()
	for i := range copies {
		out <- &copies[i]
	}
}
