// Package resample undoes what range queries do to series. A query puts the
// latest sample on each point of its grid, so a step finer than the scrapes
// makes a staircase of a counter, and two queries seldom have the same grid.
package resample

import (
	"cmp"
	"slices"

	"github.com/prometheus/common/model"
)

// maxCoarsening keeps one coarse series from costing the others their detail.
const maxCoarsening = 16

// Series is one series of a query's result, in time order.
type Series struct {
	model.SampleStream
	Counter bool
	Rounded bool // to a few digits, for display

	step model.Time // 0 if it is on no grid
}

// Restore joins the pieces of each series, and returns them with counters that
// rise as they did between scrapes, and with those of one subject on one grid.
// Series that are on no grid are raw samples, and stay as they are. It does not
// change the samples that it is given.
func Restore(pieces []*Series) (matrix model.Matrix) {
	all := join(pieces)
	subjects := map[subject][]*Series{}
	for _, s := range all {
		if s.step = gridStep(s.Values); s.step > 0 {
			key := subjectOf(s.Metric)
			subjects[key] = append(subjects[key], s)
		}
	}
	for _, together := range subjects {
		interval := scrapeInterval(together)
		if interval > 0 && interval < lookback/2 {
			dropStale(together)
		}
		for _, s := range together {
			if s.Counter && (s.Rounded || interval > s.step) {
				s.smooth(interval)
			}
		}
		align(together, interval)
	}
	for _, s := range all {
		if len(s.Values) > 0 {
			matrix = append(matrix, &s.SampleStream)
		}
	}
	return matrix
}

// A subject is what is measured at one moment. cAdvisor looks at each container at a time of its own.
type subject struct{ job, instance, namespace, pod, container model.LabelValue }

func subjectOf(m model.Metric) subject {
	return subject{m[model.JobLabel], m[model.InstanceLabel], m["namespace"], m["pod"], m["container"]}
}

func join(pieces []*Series) (all []*Series) {
	byID := map[model.Fingerprint]*Series{}
	for _, piece := range pieces {
		id := piece.Metric.Fingerprint()
		if byID[id] == nil {
			byID[id] = &Series{SampleStream: model.SampleStream{Metric: piece.Metric}, Counter: piece.Counter}
			all = append(all, byID[id])
		}
		s := byID[id]
		s.Values, s.Rounded = append(s.Values, piece.Values...), s.Rounded || piece.Rounded
	}
	for _, s := range all {
		slices.SortStableFunc(s.Values, func(a, b model.SamplePair) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
		s.Values = slices.CompactFunc(s.Values, func(a, b model.SamplePair) bool { return a.Timestamp == b.Timestamp })
	}
	return all
}

// gridStep returns the shortest interval between samples if all are multiples of it, or else 0.
func gridStep(pairs []model.SamplePair) model.Time {
	if len(pairs) < 3 {
		return 0
	}
	intervals := make([]model.Time, len(pairs)-1)
	for i := range intervals {
		intervals[i] = pairs[i+1].Timestamp - pairs[i].Timestamp
	}
	step := slices.Min(intervals)
	if slices.ContainsFunc(intervals, func(interval model.Time) bool { return interval%step != 0 }) {
		return 0
	}
	return step
}

// align puts series on the coarsest of their grids, where each has a value at
// every point. It keeps about one point a scrape: windows are counted in samples,
// so repeats would make a moment look like a trend.
func align(together []*Series, interval model.Time) {
	finest := slices.MinFunc(together, func(a, b *Series) int { return cmp.Compare(a.step, b.step) }).step
	together = slices.DeleteFunc(together, func(s *Series) bool { return s.step > maxCoarsening*finest || len(s.Values) == 0 })
	if len(together) == 0 {
		return
	}
	lead := slices.MaxFunc(together, func(a, b *Series) int { return cmp.Compare(a.step, b.step) })
	step := lead.step * max(1, interval/lead.step)
	phase := lead.Values[0].Timestamp % step
	for _, s := range together {
		aligned := s.Values[:0]
		for i, pair := range s.Values {
			at := pair.Timestamp + (step+phase-pair.Timestamp%step)%step
			if at-pair.Timestamp >= s.step {
				continue
			}
			if s.Counter && at > pair.Timestamp {
				if i+1 == len(s.Values) || s.Values[i+1].Timestamp-pair.Timestamp > s.step {
					continue
				}
				pair.Value = between(pair, s.Values[i+1], at)
			}
			aligned = append(aligned, model.SamplePair{Timestamp: at, Value: pair.Value})
		}
		s.Values = aligned
	}
}

// between returns a counter's value at a time between two samples. A reset is not spread out.
func between(a, b model.SamplePair, at model.Time) model.SampleValue {
	if !(b.Value > a.Value) || at <= a.Timestamp {
		return a.Value
	}
	return min(b.Value, a.Value+(b.Value-a.Value)*model.SampleValue(at-a.Timestamp)/model.SampleValue(b.Timestamp-a.Timestamp))
}
