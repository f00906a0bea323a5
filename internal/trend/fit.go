package trend

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// straight is the misfit under which a climb is as good as a line.
const straight = 0.04

// IsStraight reports whether the readings since from lie on a line, on either clock.
func (s *Series) IsStraight(from Point) bool {
	first := slices.IndexFunc(s.Points, func(p Point) bool { return p.At >= from.At })
	return first >= 0 && bestFit(s.Points[first:]).misfit < straight
}

// TimeTo returns how many seconds after now the climb that began at from will
// reach a level, or false if it is not rising. now has the present on both clocks,
// and wall is the same moment. The climb is fitted per second and per unit of
// work, and the better fit counts. Work to come is expected to follow the rhythm.
func (s *Series) TimeTo(level float32, from, now Point, wall time.Time, rhythm *Rhythm) (seconds float64, ok bool) {
	// The climb may have set in late or changed its pace, so ever shorter ends of
	// it are tried, until one is nearly straight.
	const fewest = 3
	if len(s.Points) < 2 {
		return 0, false
	}
	var best line
	var points []Point
	for part := float32(2) / 3; len(points) == 0 || len(points) > fewest && best.misfit > straight; part /= 2 {
		start := s.Latest().At - part*(s.Latest().At-from.At)
		first := min(slices.IndexFunc(s.Points, func(p Point) bool { return p.At >= start }), len(s.Points)-fewest)
		if first < 0 || s.Points[first].At < from.At {
			first = max(len(s.Points)-2, 0)
		}
		if l := bestFit(s.Points[first:]); len(points) == 0 || l.misfit < best.misfit/2 {
			best = l
		}
		points = s.Points[first:]
	}
	if !(best.slope > 0) {
		return 0, false
	}
	if points = best.points; best.clock == byTime {
		return max(0, best.reaches(level)-float64(now.At)), true
	}
	done, since := now.Work-points[0].Work, wall.Add(-time.Duration(now.At-points[0].At)*time.Second)
	seconds = rhythm.timeFor(max(0, best.reaches(level)-float64(now.Work))/float64(done), since, wall)
	return seconds, !math.IsNaN(seconds) && !math.IsInf(seconds, 0)
}

// A line is fitted to some readings. Its misfit is their scatter over its rise.
type line struct {
	points                   []Point
	clock                    clock
	intercept, slope, misfit float64
}

// bestFit prefers time, which is the simpler story and tells it as well while load is steady.
func bestFit(points []Point) line {
	const clearlyBetter = 0.9
	timed, worked := fit(points, byTime), fit(points, byWork)
	if worked.misfit < clearlyBetter*timed.misfit {
		return worked
	}
	return timed
}

func (l line) reaches(level float32) float64 { return (float64(level) - l.intercept) / l.slope }

// fit weighs each reading by the time around it, since recent ones lie thickest.
func fit(points []Point, c clock) (l line) {
	var buffer [3][capacity]float64
	x, y, weights := buffer[0][:len(points)], buffer[1][:len(points)], buffer[2][:len(points)]
	for i, p := range points {
		x[i], y[i] = float64(c.of(p)), float64(p.Value)
		weights[i] = 1 + math.Sqrt(float64(points[min(i+1, len(points)-1)].At-points[max(i-1, 0)].At))
	}
	l.intercept, l.slope = stat.LinearRegression(x, y, weights, false)
	for i := range points {
		miss := y[i] - l.intercept - l.slope*x[i]
		l.misfit += weights[i] * miss * miss
	}
	l.points, l.clock = points, c
	if l.misfit = math.Sqrt(l.misfit/floats.Sum(weights)) / (l.slope * (x[len(x)-1] - x[0])); !(l.slope > 0) {
		l.misfit = math.Inf(1)
	}
	return l
}
