package status

import (
	"math"
	"slices"

	"github.com/foreshock/foreshock/internal/series"
)

var absent = float32(math.NaN())

func present(x float32) bool { return !math.IsNaN(float64(x)) }

// A history is a table with a column for each step of time that had data, and
// a line for each series. It stays small by doubling its step.
type history struct {
	shift uint8   // the step is 1<<shift seconds
	times []int64 // of each column's latest point
	lines []line
}

type line struct {
	metric series.Metric
	label  string
	now    float32 // absent once the series has ended
	values []float32
}

// width is how many values one column takes. A time takes two.
func (h *history) width() int { return len(h.lines) + 2 }

func (h *history) line(metric series.Metric, label string) *line {
	for i := range h.lines {
		if l := &h.lines[i]; l.metric == metric && l.label == label {
			return l
		}
	}
	return nil
}

// now returns the present value of a series.
func (h *history) now(metric series.Metric) float32 {
	if l := h.line(metric, ""); l != nil {
		return l.now
	}
	return absent
}

// extend makes the last column the one for at, and reports whether it is new.
// A late point counts towards the last column.
func (h *history) extend(at int64) bool {
	if last := len(h.times) - 1; last >= 0 && at>>h.shift <= h.times[last]>>h.shift {
		h.times[last] = max(h.times[last], at)
		return false
	}
	h.times = grow(h.times, at)
	for i := range h.lines {
		h.lines[i].values = grow(h.lines[i].values, absent)
	}
	return true
}

// grow is append with little room to spare, which the budget could not count.
func grow[T any](values []T, value T) []T {
	if n := len(values); n == cap(values) {
		values = append(make([]T, 0, n+n/8+4), values...)
	}
	return append(values, value)
}

// record puts a value in the last column.
func (h *history) record(metric series.Metric, label string, value float32) {
	l := h.line(metric, label)
	if l == nil {
		h.lines = append(h.lines, line{metric: metric, label: label, values: slices.Repeat([]float32{absent}, len(h.times))})
		l = &h.lines[len(h.lines)-1]
	}
	last := &l.values[len(l.values)-1]
	l.now = value
	if score := h.scoreOf(l); score == nil || !(score.values[len(score.values)-1] > score.now) {
		*last = merge(metric, *last, value)
	}
}

// scoreOf returns the feature's score for a line of its observed or expected
// values, and otherwise nil. Those two are kept from the moment of the highest score.
func (h *history) scoreOf(l *line) *line {
	if l.metric != series.FeatureObserved && l.metric != series.FeatureExpected {
		return nil
	}
	return h.line(series.FeatureScore, l.label)
}

// merge keeps the worse of two values, so that no spike is thinned away.
func merge(metric series.Metric, earlier, later float32) float32 {
	switch {
	case !present(earlier):
		return later
	case !present(later):
		return earlier
	case metric == series.Exhaustion:
		return min(earlier, later)
	case metric == series.FeatureObserved, metric == series.FeatureExpected,
		metric == series.ReplicasCurrent, metric == series.ReplicasRecommended:
		return later // these are read in pairs, which must be of one moment
	default:
		return max(earlier, later)
	}
}

// forget drops the columns before a time, and the lines that this empties.
func (h *history) forget(before int64) {
	n, _ := slices.BinarySearch(h.times, before)
	if n == 0 {
		return
	}
	h.times = slices.Delete(h.times, 0, n)
	for i := range h.lines {
		h.lines[i].values = slices.Delete(h.lines[i].values, 0, n)
	}
	h.lines = slices.DeleteFunc(h.lines, func(l line) bool { return !present(l.now) && !slices.ContainsFunc(l.values, present) })
}

// thin doubles the step until the columns fit.
func (h *history) thin(columns int) {
	for len(h.times) > columns {
		h.shift++
		for i := range h.lines {
			h.dropLesser(&h.lines[i])
		}
		for i := range h.lines {
			l := &h.lines[i]
			l.values = fold(h, l.values, func(a, b float32) float32 { return merge(l.metric, a, b) })
		}
		h.times = fold(h, h.times, func(_, later int64) int64 { return later })
	}
}

// dropLesser clears the values that share a step with an earlier one of a higher score.
func (h *history) dropLesser(l *line) {
	score := h.scoreOf(l)
	for i := 1; score != nil && i < len(h.times); i++ {
		if h.sharesStep(i) && score.values[i-1] > score.values[i] {
			l.values[i] = absent
		}
	}
}

// sharesStep reports whether a column is in the same step as the one before.
func (h *history) sharesStep(i int) bool {
	return i > 0 && h.times[i]>>h.shift == h.times[i-1]>>h.shift
}

// fold returns one value for each of h's steps.
func fold[T any](h *history, values []T, merge func(earlier, later T) T) []T {
	folded := make([]T, 0, len(values)/2+1)
	for i, value := range values {
		if h.sharesStep(i) {
			folded[len(folded)-1] = merge(folded[len(folded)-1], value)
		} else {
			folded = grow(folded, value)
		}
	}
	return folded
}
