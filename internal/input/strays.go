package input

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/input/stray"
)

// withoutStrays leaves the strays out of a stream of requests, and gives each
// request the time that places it among those of other files.
func withoutStrays(requests iter.Seq2[pmetric.Metrics, error], recognize func(string) bool) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		var failure error
		lines := func(yield func(*stray.Line[pmetric.Metrics]) bool) {
			for md, err := range requests {
				if failure = err; err != nil {
					return
				}
				line := &stray.Line[pmetric.Metrics]{Content: md, Size: md.DataPointCount(), Points: map[stray.Mark]int{}}
				removePoints(md, recognize, func(m stray.Mark) bool { line.Points[m]++; return false })
				if !yield(line) {
					return
				}
			}
		}
		for line := range stray.Find(lines) {
			if !yield(recordOf(line, recognize), nil) {
				return
			}
		}
		if failure != nil {
			yield(record{}, failure)
		}
	}
}

func recordOf(line *stray.Line[pmetric.Metrics], recognize func(string) bool) record {
	r := record{metrics: line.Content}
	removePoints(r.metrics, recognize, func(m stray.Mark) bool {
		ahead, isStray := line.Strays[m]
		switch {
		case isStray && ahead:
			r.strays.Ahead++
		case isStray:
			r.strays.Behind++
		case r.time.IsZero():
			r.time = time.Unix(0, int64(m.Time))
		}
		return isStray
	})
	return r
}

// removePoints asks about each point of a known metric that has a time.
func removePoints(md pmetric.Metrics, recognize func(string) bool, remove func(stray.Mark) bool) {
	for _, rm := range md.ResourceMetrics().All() {
		var sender uint64
		for key, value := range rm.Resource().Attributes().All() {
			sender += (xxh3.HashString(key) | 1) * xxh3.HashString(value.AsString())
		}
		at := func(t pcommon.Timestamp) bool {
			return t != 0 && remove(stray.Mark{Sender: sender, Time: stray.Instant(min(t, math.MaxInt64))})
		}
		for _, sm := range rm.ScopeMetrics().All() {
			for _, m := range sm.Metrics().All() {
				if recognize(m.Name()) {
					removeByTime(m, at)
				}
			}
		}
	}
}

func removeByTime(m pmetric.Metric, remove func(pcommon.Timestamp) bool) {
	switch m.Type() {
	case pmetric.MetricTypeGauge:
		removeIf(m.Gauge().DataPoints().RemoveIf, remove)
	case pmetric.MetricTypeSum:
		removeIf(m.Sum().DataPoints().RemoveIf, remove)
	case pmetric.MetricTypeHistogram:
		removeIf(m.Histogram().DataPoints().RemoveIf, remove)
	case pmetric.MetricTypeExponentialHistogram:
		removeIf(m.ExponentialHistogram().DataPoints().RemoveIf, remove)
	case pmetric.MetricTypeSummary:
		removeIf(m.Summary().DataPoints().RemoveIf, remove)
	default:
	}
}

func removeIf[P interface{ Timestamp() pcommon.Timestamp }](removeIf func(func(P) bool), remove func(pcommon.Timestamp) bool) {
	removeIf(func(p P) bool { return remove(p.Timestamp()) })
}

// trimStrays leaves the strays out of a file's series, and with them any series
// that has nothing else. It passes over samples that have no time yet.
func trimStrays(matrix model.Matrix) (model.Matrix, stray.Count) {
	var count stray.Count
	points := map[time.Time]int{}
	for _, stream := range matrix {
		for _, pair := range stream.Values {
			if pair.Timestamp != 0 {
				points[pair.Timestamp.Time()]++
			}
		}
	}
	if len(points) == 0 {
		return matrix, count
	}
	first, last := stray.Bounds(points)
	return slices.DeleteFunc(matrix, func(stream *model.SampleStream) bool {
		stream.Values = slices.DeleteFunc(stream.Values, func(pair model.SamplePair) bool {
			switch t := pair.Timestamp.Time(); {
			case t.After(last):
				count.Ahead++
			case t.Before(first) && pair.Timestamp != 0:
				count.Behind++
			default:
				return false
			}
			return true
		})
		return len(stream.Values) == 0
	}), count
}
