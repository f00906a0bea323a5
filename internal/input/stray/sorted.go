// Package stray finds the measurements of a recording that a wrong clock has
// stamped, and tells them from those that follow a real gap.
package stray

import (
	"maps"
	"slices"
	"time"
)

const (
	// remote is further than recordings pause, and less far than a wrong year.
	remote = 300 * 24 * time.Hour
	// longestRun is how many measurements in a row can be strays. More are a recording.
	longestRun = 32
)

// Count is how many points were left out for being ahead of the rest, and behind it.
type Count struct{ Ahead, Behind uint64 }

// Add counts the points of another Count too.
func (c *Count) Add(other Count) { c.Ahead, c.Behind = c.Ahead+other.Ahead, c.Behind+other.Behind }

// Bounds returns the first and the last time that is no stray, given how many
// points there are at each of at least one time. It is for a recording that is
// sorted before it is used, whose strays are the few points far out at either end.
func Bounds(points map[time.Time]int) (first, last time.Time) {
	stretches := split(slices.SortedFunc(maps.Keys(points), time.Time.Compare))
	size := func(stretch []time.Time) (sum int) {
		for _, t := range stretch {
			sum += points[t]
		}
		return sum
	}
	largest := 0
	for _, stretch := range stretches {
		largest = max(largest, size(stretch))
	}
	stretches = slices.DeleteFunc(stretches, func(stretch []time.Time) bool {
		return len(stretch) <= longestRun && 2*size(stretch) < largest
	})
	return stretches[0][0], slices.MaxFunc(stretches[len(stretches)-1], time.Time.Compare)
}

// split cuts sorted times at the gaps that are remote even for their usual step.
func split(times []time.Time) (stretches [][]time.Time) {
	var gaps []time.Duration
	for i := 1; i < len(times); i++ {
		gaps = append(gaps, times[i].Sub(times[i-1]))
	}
	var usual time.Duration
	if len(gaps) > 1 {
		usual = slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	}
	start := 0
	for i, gap := range gaps {
		if gap > remote && gap/100 > usual {
			stretches, start = append(stretches, times[start:i+1]), i+1
		}
	}
	return append(stretches, times[start:])
}
