// Package trend finds a steady climb in a series, whether it took a minute or
// a month, in a fixed amount of memory, and says where it is heading.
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

// Point is one reading, on two clocks that start at an origin of the caller's choice.
type Point struct {
	At    float32 // seconds
	Work  float32 // what has been done so far, such as requests served
	Value float32
}

// A clock measures how far apart two readings are. A leak in each request is
// steady on the clock of work, though it all but stops at night.
type clock bool

const byTime, byWork clock = false, true

func (c clock) of(p Point) float32 {
	if c == byWork {
		return p.Work
	}
	return p.At
}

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

// Latest returns the newest reading, of which there must be one.
func (s *Series) Latest() Point { return s.Points[len(s.Points)-1] }

// Climb returns where the longest steady rise began that lasts up to the newest
// reading, and is of at least the given size and seconds.
//
// A rise is steady if, on either clock, each third of it brought a fair part.
// That rules out a step, a spike, and a curve that levels off as a cache does.
func (s *Series) Climb(rise, seconds float32) (from Point, ok bool) {
	const fewestPoints = 4
	for i := 0; i+fewestPoints <= len(s.Points); i++ {
		from, to := s.Points[i], s.Latest()
		total := to.Value - from.Value
		if total >= rise && total > 0 && to.At-from.At >= seconds && (s.isSteady(from, byTime) || s.isSteady(from, byWork)) && s.rose(i, total) {
			return from, true
		}
	}
	return Point{}, false
}

func (s *Series) isSteady(from Point, c clock) bool {
	const fairPart, fairLastPart = 0.15, 0.22
	to := s.Latest()
	third, total := (c.of(to)-c.of(from))/3, to.Value-from.Value
	early, late := s.at(c.of(from)+third, c), s.at(c.of(to)-third, c)
	return min(early-from.Value, late-early) >= fairPart*total && to.Value-late >= fairLastPart*total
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

// at interpolates the series at a moment within it. It is NaN where the clock stands still.
func (s *Series) at(t float32, c clock) float32 {
	i := 1
	for i < len(s.Points)-1 && c.of(s.Points[i]) < t {
		i++
	}
	a, b := s.Points[i-1], s.Points[i]
	return a.Value + (b.Value-a.Value)*(t-c.of(a))/(c.of(b)-c.of(a))
}
