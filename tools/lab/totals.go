package main

import (
	"net/http"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

const requestDuration = "http.server.request.duration"

// totals are a JVM's counters at one moment.
type totals struct {
	started, at time.Time
	cpuSeconds  float64
	requests
}

type requests struct {
	served  float64
	refused float64 // or answered with an error
	seconds float64 // that the served ones took
}

// totalsIn finds the totals in a JVM's own readings.
func totalsIn(metrics pmetric.MetricSlice) (t totals) {
	for _, metric := range metrics.All() {
		switch metric.Name() {
		case "jvm.cpu.time":
			point := metric.Sum().DataPoints().At(0)
			t.started, t.at, t.cpuSeconds = point.StartTimestamp().AsTime(), point.Timestamp().AsTime(), point.DoubleValue()
		case requestDuration:
			for _, point := range metric.Histogram().DataPoints().All() {
				t.add(point)
			}
		}
	}
	return t
}

func (r *requests) add(point pmetric.HistogramDataPoint) {
	if status, ok := point.Attributes().Get("http.response.status_code"); ok && status.Int() >= http.StatusInternalServerError {
		r.refused += float64(point.Count())
		return
	}
	r.served += float64(point.Count())
	r.seconds += point.Sum()
}

// writeRequests reports the served requests for a JVM that does not time its own.
func (t totals) writeRequests(metric pmetric.Metric) {
	metric.SetName(requestDuration)
	metric.SetUnit("s")
	metric.SetEmptyHistogram().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	point := metric.Histogram().DataPoints().AppendEmpty()
	point.SetStartTimestamp(pcommon.NewTimestampFromTime(t.started))
	point.SetTimestamp(pcommon.NewTimestampFromTime(t.at))
	point.SetCount(uint64(t.served))
	point.SetSum(t.seconds)
}
