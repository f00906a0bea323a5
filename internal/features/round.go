package features

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// startJitter is how much a start time may wander, as one worked out from an
// uptime does, and still be the same.
const startJitter = time.Second

// A round is what is known of the measurement that a source is sending.
type round struct {
	time    instant // the latest of its points; 0 if no round is open
	request uint64  // the number of the request that opened it
	start   instant // the earliest start time of its cumulative points
	reset   bool    // a counter that lasts as long as the process was reset
}

func (r *round) isOpen() bool { return r.time != 0 }

func (r *round) note(p *point, request uint64, reset bool) {
	if !r.isOpen() {
		r.request = request
	}
	r.time = max(r.time, p.time)
	r.reset = r.reset || reset && !p.route.Auxiliary
	// A sporadic series may start long after its process.
	if p.start != 0 && !p.delta && !p.route.Sporadic {
		r.start = min(p.start, cmp.Or(r.start, p.start))
	}
}

// A report is what a closed round measured.
type report struct {
	time, started  instant
	values         sample.Values
	custom         float64 // the value of a user's series
	desired, ready int     // a controller's replicas; -1 where unknown
	restarted      bool    // since the round before
	partial        bool    // it closed before it was complete
}

// isComplete reports whether the open round has all that the last one had.
// The first round has nothing to go by, so it is taken as it comes.
func (s *source) isComplete() bool {
	if s.report.time == 0 {
		return !s.awaitsProof()
	}
	restarted := s.round.reset || s.isRestart(s.round.start)
	var met, wanted uint64 // sets of ranks
	for i := range s.series {
		one := &s.series[i]
		switch {
		case one.fresh:
			met |= 1 << one.route.Rank
		case one.missed > 0 || one.excused:
		case one.route.Sporadic && one.counter != nil && restarted: // it ended with the old process
		case !one.comesAndGoes() || s.splitExpected > 0:
			return false
		case one.counter == nil: // the states vary, but there is always some thread
			wanted |= 1 << one.route.Rank
		}
	}
	return wanted&^met == 0
}

// isRestart reports whether a start time is that of a newer process.
func (s *source) isRestart(start instant) bool {
	return s.report.time != 0 && start > s.report.started+startJitter && start >= s.report.time-s.tolerance()
}

// close turns the open round into the source's report.
func (s *source) close() {
	complete := s.isComplete()
	totals := total(s.series)
	started, restarted := s.startOf(&totals)
	if restarted {
		s.dropOldProcess()
		totals = total(s.series)
	}
	if s.report.time == 0 { // most sources now have all their series, and need no room for more
		s.series = slices.Clone(s.series)
	}
	s.before = s.report.time
	s.report = report{
		time: s.round.time, started: started, restarted: restarted, partial: !complete,
		values: totals.Features(), custom: totals[dialect.Custom],
		desired: replicas(totals[dialect.Desired]), ready: replicas(totals[dialect.Ready]),
	}

	s.round = round{}
	s.splitExpected = max(s.splitExpected, 1) - 1
	for i := range s.series {
		one := &s.series[i]
		if !one.fresh {
			one.missed = min(one.missed+1, patience)
		}
		if one.counter != nil {
			one.counter.drain()
		}
		one.fresh = false
	}
	if s.isBystander() {
		s.series, s.lossy = nil, true
	}
}

// startOf returns when the process of the closing round began.
func (s *source) startOf(totals *dialect.Totals) (started instant, restarted bool) {
	stated, exact := s.round.start, true
	if start := totals[dialect.StartTime]; start <= s.round.time.Seconds() {
		stated = instant(start * float64(time.Second))
	} else if uptime := totals[dialect.Uptime]; uptime < s.round.time.Seconds() {
		stated, exact = s.round.time-instant(uptime*float64(time.Second)), false
	}
	if stated != 0 && exact && s.dialect.Kind == topology.JVM {
		s.mixture.note(stated, s.round.time)
	}
	switch {
	case s.isRestart(stated), s.round.reset && stated > max(s.report.started+minTolerance, s.report.time-maxSkew):
		return stated, true
	case s.round.reset && stated == 0:
		return s.round.time, true
	}
	return cmp.Or(s.report.started, stated), false
}

// dropOldProcess forgets what a restart has made meaningless. The round gets
// no rates, because it spans two processes and the time between them.
func (s *source) dropOldProcess() {
	s.series = slices.DeleteFunc(s.series, func(one series) bool { return !one.fresh && one.route.Sporadic })
	for i := range s.series {
		if one := &s.series[i]; one.counter != nil {
			one.counter.drain()
			if !one.fresh {
				one.time = 0 // its next point is a baseline, not a second restart
			}
		}
	}
	s.lossy = false
}

func replicas(count float64) int {
	if math.IsNaN(count) {
		return -1
	}
	return int(min(count, math.MaxInt32))
}
