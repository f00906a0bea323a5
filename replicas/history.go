package replicas

import (
	"math"
	"slices"
	"time"
)

// In minutes.
const (
	hour = 60
	day  = 24 * hour
	week = 7 * day
	// A week of examples, each of which can look a week back.
	longestHistory = 2 * week
)

// History is a quantity's mean in each minute, NaN where it was not measured.
type History struct {
	End    int64 // the minute after the last, counted from 1970
	Values []float32
}

// put records a minute. One that is not after the last is ignored.
func (h *History) put(minute int64, value float32) {
	if len(h.Values) == 0 || minute-h.End >= longestHistory || h.End-minute > day {
		h.End, h.Values = minute, nil // a new start, or a clock that was wrong
	}
	for ; h.End <= minute; h.End++ {
		// Values are never overwritten, so a lesson can share them.
		if len(h.Values) == cap(h.Values) {
			kept := h.last(longestHistory)
			h.Values = append(make([]float32, 0, len(kept)+min(len(kept)+hour, day)), kept...)
		}
		if h.End == minute {
			h.Values = append(h.Values, value)
		} else {
			h.Values = append(h.Values, absent)
		}
	}
}

// prepend puts an older history in front.
func (h *History) prepend(older History) {
	newer := *h
	*h = History{older.End, slices.Clip(older.Values)}
	for i, value := range newer.Values {
		h.put(newer.End-int64(len(newer.Values)-i), value)
	}
}

var absent = float32(math.NaN())

func known(x float32) bool { return !math.IsNaN(float64(x)) }

func (h *History) last(minutes int) []float32 {
	return span(h.Values, len(h.Values)-minutes, len(h.Values))
}

// span is values[from:to], cut to what exists.
func span(values []float32, from, to int) []float32 {
	to = min(max(to, 0), len(values))
	return slices.Clip(values[min(max(from, 0), to):to])
}

// mean, highest and lowest pass over absent values, and are NaN if all are.
func mean(values []float32) float32 {
	var sum, n float32
	for _, v := range values {
		if known(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}

func highest(values []float32) float32 {
	best := absent
	for _, v := range values {
		if v > best || !known(best) {
			best = v
		}
	}
	return best
}

func lowest(values []float32) float32 {
	best := absent
	for _, v := range values {
		if v < best || !known(best) {
			best = v
		}
	}
	return best
}

func countKnown(values []float32) (n int) {
	for _, v := range values {
		if known(v) {
			n++
		}
	}
	return n
}

// recorder averages readings into a history.
type recorder struct {
	History
	minute int64 // the one under way
	sum, n float64
}

// turn ends the minute under way if o is from another, and reports whether it
// did. At a slow step, a reading stands for the minutes until the next.
func (r *recorder) turn(o *Observation) bool {
	minute, reach := o.Time.Unix()/60, int64(o.Step*5/2/time.Minute)
	if minute == r.minute {
		return false
	}
	if r.n > 0 {
		r.put(r.minute, float32(r.sum/r.n))
		for m := r.minute + 1; m < minute && minute-r.minute <= reach; m++ {
			r.put(m, float32(r.sum/r.n))
		}
	}
	r.put(minute-1, absent)
	r.minute, r.sum, r.n = minute, 0, 0
	return true
}

func (r *recorder) add(value float64) { r.sum, r.n = r.sum+value, r.n+1 }
