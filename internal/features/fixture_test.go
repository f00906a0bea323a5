package features_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
)

var (
	epoch   = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	booted  = epoch.Add(-time.Hour)
	offline time.Time
	absent  = math.NaN()
)

func at(seconds float64) time.Time { return epoch.Add(time.Duration(seconds * float64(time.Second))) }

// A reading is one data point, with attributes written as "key=value,key=value".
type reading struct {
	resource, name, unit, attrs string
	kind                        pmetric.MetricType
	time, start                 time.Time
	value                       float64
	count                       uint64
	monotonic, delta, stale     bool
}

func level(name string, value float64, attrs ...string) reading {
	return reading{name: name, kind: pmetric.MetricTypeSum, value: value, attrs: strings.Join(attrs, ",")}
}

func gauge(name string, value float64, attrs ...string) reading {
	r := level(name, value, attrs...)
	r.kind = pmetric.MetricTypeGauge
	return r
}

func counter(name string, value float64) reading {
	return reading{name: name, kind: pmetric.MetricTypeSum, value: value, monotonic: true}
}

func timer(name string, sum float64, count uint64, attrs ...string) reading {
	return reading{name: name, kind: pmetric.MetricTypeHistogram, value: sum, count: count, monotonic: true, attrs: strings.Join(attrs, ",")}
}

func pool(metric, name string, value float64) reading {
	return level("jvm.memory."+metric, value, "jvm.memory.pool.name="+name)
}

func gc(name string, seconds float64, count uint64) reading {
	return timer("jvm.gc.duration", seconds, count, "jvm.gc.name="+name)
}

func threads(state string, n float64) reading {
	return level("jvm.thread.count", n, "jvm.thread.state="+state)
}

func cpu(seconds float64) reading { return counter("jvm.cpu.time", seconds) }

func heap(bytes float64) reading { return pool("used", "G1 Old Gen", bytes) }

// measured stamps readings as one resource's at one moment.
func measured(resource string, start, now time.Time, readings ...reading) []reading {
	readings = slices.Clone(readings)
	for i := range readings {
		readings[i].resource, readings[i].start, readings[i].time = resource, start, now
	}
	return readings
}

const shop = "service.name=shop,service.instance.id=shop-1"

// jvm is the readings of the usual JVM, so many seconds after the epoch.
func jvm(seconds float64, readings ...reading) []reading {
	return measured(shop, booted, at(seconds), readings...)
}

func request(groups ...[]reading) pmetric.Metrics {
	md := pmetric.NewMetrics()
	var metrics pmetric.MetricSlice
	all := slices.Concat(groups...)
	for i, r := range all {
		if i == 0 || r.resource != all[i-1].resource {
			rm := md.ResourceMetrics().AppendEmpty()
			putAttributes(rm.Resource().Attributes(), r.resource)
			metrics = rm.ScopeMetrics().AppendEmpty().Metrics()
		}
		if metrics.Len() == 0 || r.name != all[i-1].name {
			r.describe(metrics.AppendEmpty())
		}
		r.appendTo(metrics.At(metrics.Len() - 1))
	}
	md.MarkReadOnly() // so that any change panics
	return md
}

func (r reading) describe(m pmetric.Metric) {
	m.SetName(r.name)
	m.SetUnit(r.unit)
	temporality := pmetric.AggregationTemporalityCumulative
	if r.delta {
		temporality = pmetric.AggregationTemporalityDelta
	}
	switch r.kind {
	case pmetric.MetricTypeGauge:
		m.SetEmptyGauge()
	case pmetric.MetricTypeSum:
		m.SetEmptySum().SetAggregationTemporality(temporality)
		m.Sum().SetIsMonotonic(r.monotonic)
	default:
		m.SetEmptyHistogram().SetAggregationTemporality(temporality)
	}
}

func (r reading) appendTo(m pmetric.Metric) {
	var point interface {
		Attributes() pcommon.Map
		SetTimestamp(pcommon.Timestamp)
		SetStartTimestamp(pcommon.Timestamp)
		SetFlags(pmetric.DataPointFlags)
	}
	switch r.kind {
	case pmetric.MetricTypeGauge:
		point = r.number(m.Gauge().DataPoints().AppendEmpty())
	case pmetric.MetricTypeSum:
		point = r.number(m.Sum().DataPoints().AppendEmpty())
	default:
		dp := m.Histogram().DataPoints().AppendEmpty()
		dp.SetSum(r.value)
		dp.SetCount(r.count)
		point = dp
	}
	putAttributes(point.Attributes(), r.attrs)
	point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(r.stale))
	if !r.time.IsZero() {
		point.SetTimestamp(pcommon.NewTimestampFromTime(r.time))
	}
	if !r.start.IsZero() {
		point.SetStartTimestamp(pcommon.NewTimestampFromTime(r.start))
	}
}

// number writes whole numbers as integers, so that series mix both types.
func (r reading) number(dp pmetric.NumberDataPoint) pmetric.NumberDataPoint {
	if math.Mod(r.value, 1) == 0 {
		dp.SetIntValue(int64(r.value))
	} else {
		dp.SetDoubleValue(r.value)
	}
	return dp
}

func putAttributes(attrs pcommon.Map, list string) {
	for pair := range strings.SplitSeq(list, ",") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			attrs.PutStr(key, value)
		}
	}
}

// A feed drives an extractor.
type feed struct {
	*features.Extractor
	t *testing.T
}

func newFeed(t *testing.T) feed { return feed{features.NewExtractor(config.Input{}), t} }

func (f feed) add(groups ...[]reading) []sample.Sample {
	return slices.Clone(f.Add(request(groups...), offline).Samples)
}

// one adds a request that must complete exactly one sample.
func (f feed) one(groups ...[]reading) sample.Sample {
	f.t.Helper()
	samples := f.add(groups...)
	require.Len(f.t, samples, 1)
	return samples[0]
}

type values = map[sample.Feature]float64

func requireValues(t *testing.T, want values, got sample.Sample) {
	t.Helper()
	for f, value := range want {
		require.InDelta(t, value, got.Values[f], 1e-9, "%s at %s", f, got.Time) // NaN equals NaN here
	}
}
