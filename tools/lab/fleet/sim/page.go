package sim

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// A page is what one target exports. It is built once, with each point tied to
// the number that it shows, so that a step only has to copy numbers.
type page struct {
	resource pmetric.ResourceMetrics
	metrics  pmetric.MetricSlice
	byName   map[string]pmetric.Metric
	start    pcommon.Timestamp // of its cumulative points; 0 where scraped
	labels   []string          // of every point

	refresh []func() // work out the numbers that the simulation does not keep
	numbers []number
	timers  []timerPoint
	unborn  []unborn
}

type number struct {
	point pmetric.NumberDataPoint
	value *float64
}

type timerPoint struct {
	point interface {
		SetTimestamp(pcommon.Timestamp)
		SetCount(uint64)
		SetSum(float64)
	}
	value *timer
}

// unborn is a series that does not exist until it has counted something.
type unborn struct {
	count *float64
	add   func()
}

// newPage takes the resource's attributes. Here, as for labels, keys and values alternate.
func newPage(scope string, attributes ...string) *page {
	p := &page{resource: pmetric.NewResourceMetrics(), byName: map[string]pmetric.Metric{}}
	put(p.resource.Resource().Attributes(), attributes)
	scoped := p.resource.ScopeMetrics().AppendEmpty()
	scoped.Scope().SetName(scope)
	p.metrics = scoped.Metrics()
	return p
}

func put(attributes pcommon.Map, pairs []string) {
	for pair := range slices.Chunk(pairs, 2) {
		attributes.PutStr(pair[0], pair[1])
	}
}

func fixed(value float64) *float64 { return &value }

// derived returns a number that is worked out anew for each export.
func (p *page) derived(value func() float64) *float64 {
	x := new(float64)
	p.refresh = append(p.refresh, func() { *x = value() })
	return x
}

func (p *page) metric(name, unit string, setType func(pmetric.Metric)) pmetric.Metric {
	m, ok := p.byName[name]
	if !ok {
		m = p.metrics.AppendEmpty()
		m.SetName(name)
		m.SetUnit(unit)
		setType(m)
		p.byName[name] = m
	}
	return m
}

func (p *page) number(point pmetric.NumberDataPoint, value *float64, labels []string) {
	put(point.Attributes(), slices.Concat(p.labels, labels))
	p.numbers = append(p.numbers, number{point, value})
}

func (p *page) gauge(name string, value *float64, labels ...string) {
	p.number(p.metric(name, "", func(m pmetric.Metric) { m.SetEmptyGauge() }).Gauge().DataPoints().AppendEmpty(), value, labels)
}

func (p *page) counter(name, unit string, value *float64) {
	p.sum(name, unit, true, value, nil)
}

// level is an up-down counter.
func (p *page) level(name, unit string, value *float64, labels ...string) {
	p.sum(name, unit, false, value, labels)
}

func (p *page) sum(name, unit string, monotonic bool, value *float64, labels []string) {
	point := p.metric(name, unit, func(m pmetric.Metric) {
		m.SetEmptySum().SetIsMonotonic(monotonic)
		m.Sum().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	}).Sum().DataPoints().AppendEmpty()
	point.SetStartTimestamp(p.start)
	p.number(point, value, labels)
}

func (p *page) summary(name string, value *timer, labels ...string) {
	point := p.metric(name, "", func(m pmetric.Metric) { m.SetEmptySummary() }).Summary().DataPoints().AppendEmpty()
	put(point.Attributes(), labels)
	p.timers = append(p.timers, timerPoint{point, value})
}

func (p *page) histogram(name string, value *timer, labels ...string) {
	point := p.metric(name, "s", func(m pmetric.Metric) {
		m.SetEmptyHistogram().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	}).Histogram().DataPoints().AppendEmpty()
	point.SetStartTimestamp(p.start)
	put(point.Attributes(), labels)
	p.timers = append(p.timers, timerPoint{point, value})
}

// onceUsed adds a timer when it first has something to show, as Micrometer and the agent do.
func (p *page) onceUsed(add func(string, *timer, ...string), name string, value *timer, labels ...string) {
	p.unborn = append(p.unborn, unborn{&value.count, func() { add(name, value, labels...) }})
}

func (p *page) update(at pcommon.Timestamp) {
	p.unborn = slices.DeleteFunc(p.unborn, func(u unborn) bool {
		if *u.count > 0 {
			u.add()
		}
		return *u.count > 0
	})
	for _, refresh := range p.refresh {
		refresh()
	}
	for _, n := range p.numbers {
		n.point.SetTimestamp(at)
		n.point.SetDoubleValue(*n.value)
	}
	for _, t := range p.timers {
		t.point.SetTimestamp(at)
		t.point.SetCount(uint64(t.value.count))
		t.point.SetSum(t.value.seconds)
	}
}
