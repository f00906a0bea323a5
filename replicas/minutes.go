package replicas

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/nan"
)

// In minutes.
const (
	hour = 60
	day  = 24 * hour
	week = 7 * day
	// A week of examples, each of which can look a week back.
	mostMinutes = 2 * week
)

// Minutes is a quantity's mean in each minute, NaN where it was not measured.
type Minutes struct {
	End    int64 // the minute after the last, counted from 1970
	Values []float32
}

// put records a minute. One that is not after the last is ignored.
func (m *Minutes) put(minute int64, value float32) {
	if len(m.Values) == 0 || minute-m.End >= mostMinutes || m.End-minute > day {
		m.End, m.Values = minute, nil // a new start, or a clock that was wrong
	}
	for ; m.End <= minute; m.End++ {
		// Values are never overwritten, so a training can share them.
		if len(m.Values) == cap(m.Values) {
			kept := m.last(mostMinutes)
			m.Values = append(make([]float32, 0, len(kept)+min(len(kept)+hour, day)), kept...)
		}
		if m.End == minute {
			m.Values = append(m.Values, value)
		} else {
			m.Values = append(m.Values, nan.Value())
		}
	}
}

// prepend puts older minutes in front.
func (m *Minutes) prepend(older Minutes) {
	newer := *m
	*m = Minutes{older.End, slices.Clip(older.Values)}
	for i, value := range newer.Values {
		m.put(newer.End-int64(len(newer.Values)-i), value)
	}
}

func (m *Minutes) last(minutes int) []float32 {
	return span(m.Values, len(m.Values)-minutes, len(m.Values))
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
		if !nan.Is(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}

func highest(values []float32) float32 {
	best := nan.Value()
	for _, v := range values {
		if v > best || nan.Is(best) {
			best = v
		}
	}
	return best
}

func lowest(values []float32) float32 {
	best := nan.Value()
	for _, v := range values {
		if v < best || nan.Is(best) {
			best = v
		}
	}
	return best
}

func countKnown(values []float32) (n int) {
	for _, v := range values {
		if !nan.Is(v) {
			n++
		}
	}
	return n
}

// recorder averages readings into minutes.
type recorder struct {
	Minutes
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
		for skipped := r.minute + 1; skipped < minute && minute-r.minute <= reach; skipped++ {
			r.put(skipped, float32(r.sum/r.n))
		}
	}
	r.put(minute-1, nan.Value())
	r.minute, r.sum, r.n = minute, 0, 0
	return true
}

func (r *recorder) add(value float64) { r.sum, r.n = r.sum+value, r.n+1 }
