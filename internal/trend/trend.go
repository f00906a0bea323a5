// Package trend finds a steady climb in a series, whether it took a minute or
// a month, in a fixed amount of memory.
package trend

import (
	"math"
	"slices"
)

// capacity is enough for about two points per doubling of age, from seconds
// to weeks.
const capacity = 36

// flatPoints is all that a series needs that has never moved, as most have
// not: its start, and enough of its end for a climb to begin at.
const flatPoints = 8

// Point is one reading, At so many seconds after an origin of the caller's choice.
type Point struct{ At, Value float32 }

// Series keeps fewer points the older they are. Its zero
// value is empty.
type Series struct {
	Points []Point // oldest first
}

// Add appends a reading, unless it is no later than the one before it.
func (s *Series) Add(p Point) {
	switch n := len(s.Points); {
	case n > 0 && p.At <= s.Points[n-1].At:
		return
	case n == flatPoints && !slices.ContainsFunc(s.Points, func(old Point) bool { return old.Value != p.Value }):
		s.Points = slices.Delete(s.Points, 1, 2)
	case n == 0:
		s.Points = make([]Point, 0, flatPoints)
	case n == cap(s.Points) && n < capacity:
		s.Points = append(make([]Point, 0, capacity), s.Points...)
	}
	if len(s.Points) == capacity {
		// Drop the point that leaves the smallest hole for its age.
		drop, smallest := 1, float32(math.MaxFloat32)
		for i := 1; i < capacity-1; i++ {
			if hole := (s.Points[i+1].At - s.Points[i-1].At) / (p.At - s.Points[i].At); hole < smallest {
				drop, smallest = i, hole
			}
		}
		s.Points = slices.Delete(s.Points, drop, drop+1)
	}
	s.Points = append(s.Points, p)
}

// Climb is a steady rise that lasts up to the newest reading.
type Climb struct {
	From, To Point
	Slope    float32 // per second, lately
}

// Span is how long the climb has lasted.
func (c Climb) Span() float32 { return c.To.At - c.From.At }

// Climb returns the longest steady rise of at least the given size and span.
//
// A rise is steady if each third of its time brought a fair part of it. That
// rules out a step, a spike, and a curve that levels off as a cache does.
func (s *Series) Climb(rise, span float32) (Climb, bool) {
	const (
		fewestPoints = 4
		fairPart     = 0.15
		fairLastPart = 0.2
	)
	for i := 0; i+fewestPoints <= len(s.Points); i++ {
		c := Climb{From: s.Points[i], To: s.Points[len(s.Points)-1]}
		total := c.To.Value - c.From.Value
		if total < rise || total <= 0 || c.Span() < span {
			continue
		}
		third := c.Span() / 3
		early, late := s.at(c.From.At+third), s.at(c.To.At-third)
		steady := min(early-c.From.Value, late-early) >= fairPart*total && c.To.Value-late >= fairLastPart*total
		if steady && s.rose(i, total) {
			// The first third may predate the climb's onset.
			c.Slope = (c.To.Value - early) / (2 * third)
			return c, true
		}
	}
	return Climb{}, false
}

// Above returns the rise since the series last passed level. That is known to
// be past a fault's onset, so it gives the best slope. A single reading above
// level is paired with the one before it.
func (s *Series) Above(level float32) (Climb, bool) {
	last := len(s.Points) - 1
	if last < 1 || s.Points[last].Value <= level {
		return Climb{}, false
	}
	first := last - 1
	for first > 0 && min(s.Points[first].Value, s.Points[first-1].Value) > level {
		first--
	}
	c := between(s.Points[first], s.Points[last])
	return c, c.Slope > 0
}

// Steepest returns the steepest rise to p from a point at least span before it.
func (s *Series) Steepest(p Point, span float32) (steepest Climb, ok bool) {
	for _, from := range s.Points {
		if c := between(from, p); c.Span() >= span && c.Slope > steepest.Slope {
			steepest, ok = c, true
		}
	}
	return steepest, ok
}

func between(from, to Point) Climb {
	return Climb{from, to, (to.Value - from.Value) / (to.At - from.At)}
}

// Record reports whether the newest reading beats all before it by margin.
func (s *Series) Record(margin float32) bool {
	last := len(s.Points) - 1
	return last >= 0 && !slices.ContainsFunc(s.Points[:last], func(p Point) bool { return p.Value+margin > s.Points[last].Value })
}

// rose reports whether the points from i on gained total in several moves and
// without a large setback. Thirds alone can be fooled by a sawtooth, or by one
// step between two distant points.
func (s *Series) rose(i int, total float32) bool {
	const largestMove, largestSetback = 0.7, 0.35
	peak := s.Points[i].Value
	for _, p := range s.Points[i+1:] {
		if p.Value-peak > largestMove*total || peak-p.Value > largestSetback*total {
			return false
		}
		peak = max(peak, p.Value)
	}
	return true
}

// at interpolates the series at a time within it.
func (s *Series) at(t float32) float32 {
	i := 1
	for i < len(s.Points)-1 && s.Points[i].At < t {
		i++
	}
	a, b := s.Points[i-1], s.Points[i]
	return a.Value + (b.Value-a.Value)*(t-a.At)/(b.At-a.At)
}
