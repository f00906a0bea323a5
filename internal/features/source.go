package features

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/topology"
)

const (
	// The points of one round need not have exactly the same timestamp.
	minTolerance = 50 * time.Millisecond
	maxTolerance = 5 * time.Second

	// splitExpectedFor is for how many rounds a source that was split over requests is
	// expected to be split again.
	splitExpectedFor = 16

	maxSeries = 10_000 // of one source
)

// A source is one producer's view of one entity or controller. It gathers
// points into rounds, one for each time that the producer measured.
type source struct {
	sourceKey
	dialect         *dialect.Dialect
	entity          *entity  // nil for a controller, and for a process not yet shown to be a JVM
	counts          *counted // for a controller
	labels          *labels  // nil unless there are any
	cluster         string   // as it states it
	containerID     string   // the container's ID, if the dialect lingers
	target, process uint64   // its identity's TargetHash and ProcessHash
	born            instant  // the time of its first point
	problem         string
	mixture         mixture

	series []series // in order of key
	round  round
	report report        // of the last round closed
	before instant       // the time of the round before that
	step   time.Duration // between rounds; 0 until known

	seen    instant // on the registry's clock, when a point was last used
	request uint64  // the number of the latest request that had points for it
	scanned instant // the time of the latest point in the request being scanned

	proven        bool  // it has sent a metric that is not auxiliary
	namesService  bool  // in a label of its own, and not only by its target's job
	lossy         bool  // series have been dropped, so one that looks new may not be
	splitExpected uint8 // for how many more rounds it may come split over requests
	history       bool  // its latest point was marked so
	listed        bool  // it is in the extractor's list of open sources
}

// labels is what a source's attributes say beside whom it describes.
type labels struct {
	release  identity.Release
	lastExit string
}

func (s *source) tolerance() time.Duration {
	return min(max(s.step/2, minTolerance), maxTolerance)
}

// find returns the place of a series, or the place where it belongs.
func (s *source) find(key uint64) (int, bool) {
	low, high := 0, len(s.series) // slices.BinarySearchFunc would copy each series that it visits
	for low < high {
		if mid := (low + high) / 2; s.series[mid].key < key {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(s.series) && s.series[low].key == key
}

// admit decides whether p can be used, and whether the open round must be
// closed first. It returns the point's series, or nil if that is new.
func (s *source) admit(p *point) (known *series, reason Reason, endsRound bool) {
	if i, ok := s.find(p.key); ok {
		known = &s.series[i]
	}
	switch {
	case p.flaw != usable:
		if known != nil && p.time > known.time {
			known.excuse()
		}
		return nil, p.flaw, false
	case known != nil && p.time == known.time:
		return nil, Duplicate, false
	case known != nil && p.time < known.time, p.time < s.report.time-s.tolerance():
		return nil, Late, false
	case known == nil && len(s.series) >= maxSeries:
		return nil, OverLimit, false
	}
	if known != nil && known.missed == 0 {
		s.learnStep(p.time-known.time, known.fresh || !s.round.isOpen())
	}
	over := known != nil && known.fresh || p.time > s.round.time+s.tolerance()
	return known, usable, s.round.isOpen() && over
}

// learnStep takes in the interval between two points of a series. The step
// falls at once, but grows slowly and only as a round begins, so that neither a
// gap nor a series that sat out a round is taken for it.
func (s *source) learnStep(interval time.Duration, beginsRound bool) {
	if s.step == 0 || interval < s.step {
		s.step = interval
	} else if beginsRound {
		s.step = min(interval, 2*s.step)
	}
}

// add puts an admitted point into its round.
func (s *source) add(p *point, known *series) Reason {
	// A straggler belongs to a round that has closed. It still counts as a
	// baseline, and what it gained goes into the next round.
	straggler := s.report.time != 0 && p.time <= s.report.time+s.tolerance() &&
		(known == nil || known.time < s.report.time-s.tolerance())
	previous := s.report.time
	if straggler {
		previous = s.before
	}
	if known == nil {
		known = s.insert(p, previous)
	}
	s.born = cmp.Or(s.born, p.time)
	reset := known.update(p, previous)
	s.proven = s.proven || !p.route.Auxiliary

	if straggler || s.round.isOpen() && s.round.request != s.request {
		s.splitExpected = splitExpectedFor
	}
	if straggler {
		return Late
	}
	known.fresh = true
	s.round.note(p, s.request, reset)
	if reset {
		return Reset
	}
	return usable
}

// insert makes a series for p.
func (s *source) insert(p *point, previous instant) *series {
	i, _ := s.find(p.key)
	made := series{key: p.key, route: p.route}
	if p.route.Form.IsRate() {
		made.counter = &counter{}
		if s.beganSince(previous, p) {
			made.time = previous // when it was still zero
		}
	}
	if n := len(s.series); n == cap(s.series) { // append would leave up to half unused
		s.series = append(make([]series, 0, n+max(4, n/4)), s.series...)
	}
	s.series = slices.Insert(s.series, i, made)
	return &s.series[i]
}

// beganSince reports whether a counter that we have not seen was still zero in
// the previous round. If it was not, counting from zero would make a spike.
func (s *source) beganSince(previous instant, p *point) bool {
	switch {
	case previous == 0 || !p.route.Sporadic:
		return false
	case p.start > previous && p.start < p.time:
		return true
	case s.lossy || s.report.partial:
		return false
	}
	// The very first round may have been only the tail of one.
	return s.before != 0 || slices.ContainsFunc(s.series, func(other series) bool {
		return other.route.Rule == p.route.Rule && (!other.fresh || other.counter.span > 0)
	})
}

// isBystander reports whether the source has shown that it is not what its
// dialect describes, as a Go server does by sending requests and no JVM metric.
func (s *source) isBystander() bool {
	return s.awaitsProof() && s.before != 0
}

func (s *source) awaitsProof() bool { return !s.proven && s.entity == nil && needsProof(s.dialect) }

// needsProof reports whether other kinds of process send some of d's metrics too.
func needsProof(d *dialect.Dialect) bool { return d.Kind == topology.JVM && d.CustomFeature == "" }

// forgetSeries drops the series that have had no point since the cutoff. A
// collector's are kept: they are few, and a rare one is still there.
func (s *source) forgetSeries(cutoff instant) {
	s.series = slices.DeleteFunc(s.series, func(old series) bool {
		if old.time >= cutoff || old.fresh || old.counter != nil && !old.route.Auxiliary {
			return false
		}
		s.lossy = s.lossy || old.counter != nil && !old.counter.delta
		return true
	})
}
