package replicas

import (
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
)

const (
	// minutesToCompare is how much of its own demand a workload needs to tell its share.
	minutesToCompare = 3
	// wholeShare is the least share of a record's demand at which that passes
	// for the workload's own. Demand moves this much by itself.
	wholeShare = 0.75
)

// takeShare takes up a Shared state, once the advisor has measured enough to
// tell how much of its demand was this workload's. What the advisor has learned
// itself stays. The count is never taken: it may have been another's.
func (a *Advisor) takeShare(s *Settings) {
	if a.shared == nil || countKnown(a.demand.last(hour)) < minutesToCompare {
		return
	}
	from, own := *a.shared, &a.demand.Minutes
	a.shared = nil
	scale := own.relativeTo(&from.Demand)
	from.Demand = from.Demand.before(own.start())
	if square(scale) < wholeShare {
		// The daily and weekly rhythm carries over. The rest is in the whole's units.
		from = State{Demand: from.Demand.scaled(scale)}
	}
	if a.model != nil {
		from.Model = a.model
	}
	if a.model != nil || from.Errors == (Errors{}) {
		from.Errors = a.forecaster.errors
	}
	a.restore(s, &from)
}

// start is the first minute.
func (m *Minutes) start() int64 { return m.End - int64(len(m.Values)) }

// before returns the part that precedes a minute.
func (m *Minutes) before(minute int64) Minutes {
	end := min(m.End, minute)
	return Minutes{end, span(m.Values, 0, int(end-m.start()))}
}

func (m Minutes) scaled(by float32) Minutes {
	m.Values = slices.Clone(m.Values)
	for i := range m.Values {
		m.Values[i] *= by
	}
	return m
}

// relativeTo is the ratio of m's last hour to the like minutes of another record, NaN if there are none.
func (m *Minutes) relativeTo(other *Minutes) float32 {
	var ours, theirs float32
	recent := m.last(hour)
	for i, value := range recent {
		if like := other.like(m.End - int64(len(recent)-i)); !nan.Is(value) && !nan.Is(like) {
			ours, theirs = ours+value, theirs+like
		}
	}
	return ours / theirs
}

// like is the level at a minute. Shortly after the record's end that is its
// last level, and later the level at that time on its last day.
func (m *Minutes) like(minute int64) float32 {
	const shortly, few = 15, 5 // minutes
	at := min(minute, m.End-1)
	if beyond := minute - m.End; beyond > shortly {
		at = minute - (beyond/day+1)*day
	}
	i := int(at-m.start()) + 1
	for _, level := range []float32{mean(span(m.Values, i-few, i)), mean(m.last(hour))} {
		if !nan.Is(level) {
			return level
		}
	}
	return mean(m.Values)
}
