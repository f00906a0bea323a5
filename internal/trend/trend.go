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

// History is a series that keeps fewer points the older they are. Its zero
// value is empty.
type History struct {
	Points []Point // oldest first
}

// Add appends a reading, unless it is no later than the one before it.
func (h *History) Add(p Point) {
	switch n := len(h.Points); {
	case n > 0 && p.At <= h.Points[n-1].At:
		return
	case n == flatPoints && !slices.ContainsFunc(h.Points, func(old Point) bool { return old.Value != p.Value }):
		h.Points = slices.Delete(h.Points, 1, 2)
	case n == 0:
		h.Points = make([]Point, 0, flatPoints)
	case n == cap(h.Points) && n < capacity:
		h.Points = append(make([]Point, 0, capacity), h.Points...)
	}
	if len(h.Points) == capacity {
		// Drop the point that leaves the smallest hole for its age.
		drop, smallest := 1, float32(math.MaxFloat32)
		for i := 1; i < capacity-1; i++ {
			if hole := (h.Points[i+1].At - h.Points[i-1].At) / (p.At - h.Points[i].At); hole < smallest {
				drop, smallest = i, hole
			}
		}
		h.Points = slices.Delete(h.Points, drop, drop+1)
	}
	h.Points = append(h.Points, p)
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
func (h *History) Climb(rise, span float32) (Climb, bool) {
	const (
		fewestPoints = 4
		fairPart     = 0.15
		fairLastPart = 0.2
	)
	for i := 0; i+fewestPoints <= len(h.Points); i++ {
		c := Climb{From: h.Points[i], To: h.Points[len(h.Points)-1]}
		total := c.To.Value - c.From.Value
		if total < rise || total <= 0 || c.Span() < span {
			continue
		}
		third := c.Span() / 3
		early, late := h.at(c.From.At+third), h.at(c.To.At-third)
		steady := min(early-c.From.Value, late-early) >= fairPart*total && c.To.Value-late >= fairLastPart*total
		if steady && h.rose(i, total) {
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
func (h *History) Above(level float32) (Climb, bool) {
	last := len(h.Points) - 1
	if last < 1 || h.Points[last].Value <= level {
		return Climb{}, false
	}
	first := last - 1
	for first > 0 && min(h.Points[first].Value, h.Points[first-1].Value) > level {
		first--
	}
	c := between(h.Points[first], h.Points[last])
	return c, c.Slope > 0
}

// Steepest returns the steepest rise to p from a point at least span before it.
func (h *History) Steepest(p Point, span float32) (steepest Climb, ok bool) {
	for _, from := range h.Points {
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
func (h *History) Record(margin float32) bool {
	last := len(h.Points) - 1
	return last >= 0 && !slices.ContainsFunc(h.Points[:last], func(p Point) bool { return p.Value+margin > h.Points[last].Value })
}

// rose reports whether the points from i on gained total in several moves and
// without a large setback. Thirds alone can be fooled by a sawtooth, or by one
// step between two distant points.
func (h *History) rose(i int, total float32) bool {
	const largestMove, largestSetback = 0.7, 0.35
	peak := h.Points[i].Value
	for _, p := range h.Points[i+1:] {
		if p.Value-peak > largestMove*total || peak-p.Value > largestSetback*total {
			return false
		}
		peak = max(peak, p.Value)
	}
	return true
}

// at interpolates the series at a time within it.
func (h *History) at(t float32) float32 {
	i := 1
	for i < len(h.Points)-1 && h.Points[i].At < t {
		i++
	}
	a, b := h.Points[i-1], h.Points[i]
	return a.Value + (b.Value-a.Value)*(t-a.At)/(b.At-a.At)
}
