package features

import (
	"math"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features/dialect"
)

// An instant is the time since 1970, or 0 where unknown. It is a third of the
// size of a time.Time, and there is one in every series.
type instant = time.Duration

func instantOf(t time.Time) instant {
	if t.IsZero() {
		return 0
	}
	return instant(t.UnixNano())
}

func timeOf(i instant) time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(i)).UTC()
}

// A point is a data point of any type, reduced to what extraction needs.
type point struct {
	source *source
	route  *dialect.Route

	key          uint64 // of its series
	time, start  instant
	value, count float64 // of a timer, its sum and its count
	timer, delta bool
	flaw         Reason
}

// pointCount returns the number of the metric's data points.
func pointCount(m pmetric.Metric) int {
	switch m.Type() {
	case pmetric.MetricTypeGauge:
		return m.Gauge().DataPoints().Len()
	case pmetric.MetricTypeSum:
		return m.Sum().DataPoints().Len()
	case pmetric.MetricTypeHistogram:
		return m.Histogram().DataPoints().Len()
	case pmetric.MetricTypeExponentialHistogram:
		return m.ExponentialHistogram().DataPoints().Len()
	case pmetric.MetricTypeSummary:
		return m.Summary().DataPoints().Len()
	default:
		return 0
	}
}

// read fills p from the metric's i-th data point and returns its attributes.
func (p *point) read(m pmetric.Metric, i int) pcommon.Map {
	const delta = pmetric.AggregationTemporalityDelta
	switch m.Type() {
	case pmetric.MetricTypeGauge:
		attrs := p.readNumber(m.Gauge().DataPoints().At(i))
		p.start = 0 // a gauge's start time has no agreed meaning
		return attrs
	case pmetric.MetricTypeSum:
		p.delta = m.Sum().AggregationTemporality() == delta
		return p.readNumber(m.Sum().DataPoints().At(i))
	case pmetric.MetricTypeHistogram:
		p.delta = m.Histogram().AggregationTemporality() == delta
		return readTimer(p, m.Histogram().DataPoints().At(i))
	case pmetric.MetricTypeExponentialHistogram:
		p.delta = m.ExponentialHistogram().AggregationTemporality() == delta
		return readTimer(p, m.ExponentialHistogram().DataPoints().At(i))
	default:
		return readTimer(p, m.Summary().DataPoints().At(i))
	}
}

func (p *point) readNumber(dp pmetric.NumberDataPoint) pcommon.Map {
	p.readHeader(dp.Timestamp(), dp.StartTimestamp(), dp.Flags())
	switch dp.ValueType() {
	case pmetric.NumberDataPointValueTypeInt:
		p.value = float64(dp.IntValue())
	case pmetric.NumberDataPointValueTypeDouble:
		p.value = dp.DoubleValue()
	default:
		p.flaw = NoRecordedValue
	}
	return dp.Attributes()
}

type timerPoint interface {
	Attributes() pcommon.Map
	Timestamp() pcommon.Timestamp
	StartTimestamp() pcommon.Timestamp
	Flags() pmetric.DataPointFlags
	Sum() float64
	Count() uint64
}

func readTimer[T timerPoint](p *point, dp T) pcommon.Map {
	p.readHeader(dp.Timestamp(), dp.StartTimestamp(), dp.Flags())
	p.timer, p.value, p.count = true, dp.Sum(), float64(dp.Count())
	return dp.Attributes()
}

func (p *point) readHeader(at, start pcommon.Timestamp, flags pmetric.DataPointFlags) {
	p.time, p.flaw = instant(min(at, math.MaxInt64)), usable
	if start <= at {
		p.start = instant(start)
	}
	if flags.NoRecordedValue() {
		p.flaw = NoRecordedValue
	}
}

// check returns what is wrong with the point's value, given its rule.
func (p *point) check() Reason {
	form := p.route.Form
	switch {
	case p.flaw != usable:
		return p.flaw
	case p.delta && !form.IsRate() && p.route.Auxiliary: // an uptime, which converters take for a counter
		return Undefined
	case p.delta && !form.IsRate(), p.timer && form != dialect.Timer:
		return Unsupported
	case math.IsNaN(p.value) || math.IsInf(p.value, 0):
		return NonFinite
	case p.value < 0, p.value == 0 && form == dialect.Nonzero:
		return Undefined
	}
	return usable
}
