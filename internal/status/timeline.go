package status

import (
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/series"
)

// A timeline is a table with a column for each step of time that had data, and
// a line for each series. It stays small by doubling its step.
type timeline struct {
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
func (t *timeline) width() int { return len(t.lines) + 2 }

func (t *timeline) line(metric series.Metric, label string) *line {
	for i := range t.lines {
		if l := &t.lines[i]; l.metric == metric && l.label == label {
			return l
		}
	}
	return nil
}

// now returns the present value of a series.
func (t *timeline) now(metric series.Metric) float32 {
	if l := t.line(metric, ""); l != nil {
		return l.now
	}
	return nan.Value()
}

// extend makes the last column the one for at, and reports whether it is new.
// A late point counts towards the last column.
func (t *timeline) extend(at int64) bool {
	if last := len(t.times) - 1; last >= 0 && at>>t.shift <= t.times[last]>>t.shift {
		t.times[last] = max(t.times[last], at)
		return false
	}
	t.times = grow(t.times, at)
	for i := range t.lines {
		t.lines[i].values = grow(t.lines[i].values, nan.Value())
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
func (t *timeline) record(metric series.Metric, label string, value float32) {
	l := t.line(metric, label)
	if l == nil {
		t.lines = append(t.lines, line{metric: metric, label: label, values: slices.Repeat([]float32{nan.Value()}, len(t.times))})
		l = &t.lines[len(t.lines)-1]
	}
	last := &l.values[len(l.values)-1]
	l.now = value
	if score := t.scoreOf(l); score == nil || !(score.values[len(score.values)-1] > score.now) {
		*last = merge(metric, *last, value)
	}
}

// scoreOf returns the feature's score for a line of its observed or expected
// values, and otherwise nil. Those two are kept from the moment of the highest score.
func (t *timeline) scoreOf(l *line) *line {
	if l.metric != series.FeatureObserved && l.metric != series.FeatureExpected {
		return nil
	}
	return t.line(series.FeatureScore, l.label)
}

// merge keeps the worse of two values, so that no spike is thinned away.
func merge(metric series.Metric, earlier, later float32) float32 {
	switch {
	case nan.Is(earlier):
		return later
	case nan.Is(later):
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
func (t *timeline) forget(before int64) {
	n, _ := slices.BinarySearch(t.times, before)
	if n == 0 {
		return
	}
	t.times = slices.Delete(t.times, 0, n)
	for i := range t.lines {
		t.lines[i].values = slices.Delete(t.lines[i].values, 0, n)
	}
	t.lines = slices.DeleteFunc(t.lines, func(l line) bool {
		return nan.Is(l.now) && !slices.ContainsFunc(l.values, func(x float32) bool { return !nan.Is(x) })
	})
}

// thin doubles the step until the columns fit.
func (t *timeline) thin(columns int) {
	for len(t.times) > columns {
		t.shift++
		for i := range t.lines {
			t.dropLesser(&t.lines[i])
		}
		for i := range t.lines {
			l := &t.lines[i]
			l.values = fold(t, l.values, func(a, b float32) float32 { return merge(l.metric, a, b) })
		}
		t.times = fold(t, t.times, func(_, later int64) int64 { return later })
	}
}

// dropLesser clears the values that share a step with an earlier one of a higher score.
func (t *timeline) dropLesser(l *line) {
	score := t.scoreOf(l)
	for i := 1; score != nil && i < len(t.times); i++ {
		if t.sharesStep(i) && score.values[i-1] > score.values[i] {
			l.values[i] = nan.Value()
		}
	}
}

// sharesStep reports whether a column is in the same step as the one before.
func (t *timeline) sharesStep(i int) bool {
	return i > 0 && t.times[i]>>t.shift == t.times[i-1]>>t.shift
}

// fold returns one value for each of the timeline's steps.
func fold[T any](t *timeline, values []T, merge func(earlier, later T) T) []T {
	folded := make([]T, 0, len(values)/2+1)
	for i, value := range values {
		if t.sharesStep(i) {
			folded[len(folded)-1] = merge(folded[len(folded)-1], value)
		} else {
			folded = grow(folded, value)
		}
	}
	return folded
}
