package replicas

import (
	"math"
	"slices"
	"time"
)

// Advisor advises one workload. Its zero value is ready.
type Advisor struct {
	cores    float64 // smoothed demand
	measured time.Time
	// peaks are the recent needs that no later one has matched, so the first
	// is the highest.
	peaks []need
}

type need struct {
	at    time.Time
	count int
}

// smoothing is about how far back demand is averaged, so that a one-second
// burst adds no replica.
const smoothing = 10 * time.Second

// Advise takes in an observation that is later than the one before.
func (a *Advisor) Advise(s Settings, o *Observation) Advice {
	current := o.Desired
	if current < 0 {
		if !s.SeesAll {
			return Advice{Reason: PartialView}
		}
		current = len(o.Replicas)
	}
	capacity, reason := s.capacity(o)
	if capacity == 0 {
		return Advice{Current: current, Reason: reason}
	}
	if !slices.ContainsFunc(o.Replicas, func(r Replica) bool { return !math.IsNaN(r.CPU) }) && len(a.peaks) == 0 {
		return Advice{Current: current, Reason: NoData}
	}

	cores, measured := demand(o.Replicas, current)
	count := 0
	if measured > 0 {
		weight := 1 - math.Exp(-o.Time.Sub(a.measured).Seconds()/smoothing.Seconds())
		a.cores, a.measured = a.cores+weight*(cores-a.cores), o.Time
		const rounding = 1e-6 // an exact fit needs no further replica
		count = int(min(math.Ceil(a.cores/(capacity*s.Target)-rounding), math.MaxInt32))
	}
	if unseen := measured == 0 || len(o.Replicas) < current; unseen && count < current {
		count, reason = current, PartialData
	}

	// What ran before the first observation is unknown, so it counts as needed.
	if len(a.peaks) == 0 {
		a.peaks = append(a.peaks, need{o.Time, current})
	}
	if highest := a.highestSince(o.Time.Add(-s.ShrinkAfter), need{o.Time, count}); highest > count {
		count, reason = highest, Stabilizing
	}
	switch {
	case count < s.Min:
		count, reason = s.Min, Minimum
	case count > s.Max:
		count, reason = s.Max, Maximum
	}
	return Advice{Recommended: count, Current: current, Reason: reason}
}

func (a *Advisor) highestSince(since time.Time, latest need) int {
	a.peaks = slices.DeleteFunc(a.peaks, func(n need) bool { return n.count <= latest.count || !n.at.After(since) })
	a.peaks = append(a.peaks, latest)
	return a.peaks[0].count
}
