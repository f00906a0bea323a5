package fakejvm

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// writer appends cumulative points. Attributes are keys and values in turn.
type writer struct {
	metrics    pmetric.MetricSlice
	start, now pcommon.Timestamp
}

type point interface {
	SetStartTimestamp(pcommon.Timestamp)
	SetTimestamp(pcommon.Timestamp)
	Attributes() pcommon.Map
}

// metric returns the metric of a name, adding it if it is new.
func (w writer) metric(name, unit string) pmetric.Metric {
	for _, m := range w.metrics.All() {
		if m.Name() == name {
			return m
		}
	}
	m := w.metrics.AppendEmpty()
	m.SetName(name)
	m.SetUnit(unit)
	return m
}

func (w writer) stamp(p point, attributes []string) {
	p.SetStartTimestamp(w.start)
	p.SetTimestamp(w.now)
	for pair := range slices.Chunk(attributes, 2) {
		p.Attributes().PutStr(pair[0], pair[1])
	}
}

func (w writer) sum(name, unit string, monotonic bool, value float64, attributes ...string) {
	m := w.metric(name, unit)
	if m.Type() == pmetric.MetricTypeEmpty {
		m.SetEmptySum()
	}
	sum := m.Sum()
	sum.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	sum.SetIsMonotonic(monotonic)
	p := sum.DataPoints().AppendEmpty()
	p.SetDoubleValue(value)
	w.stamp(p, attributes)
}

func (w writer) histogram(name string, count, seconds float64, attributes ...string) {
	m := w.metric(name, "s")
	if m.Type() == pmetric.MetricTypeEmpty {
		m.SetEmptyHistogram()
	}
	histogram := m.Histogram()
	histogram.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	p := histogram.DataPoints().AppendEmpty()
	p.SetCount(uint64(count))
	p.SetSum(seconds)
	w.stamp(p, attributes)
}
