package replicas

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// StaleFor is how long a count outlives its input.
const StaleFor = 10 * time.Minute

// Advisor advises one workload, always with the same settings. Its zero value is ready.
type Advisor struct {
	count             int // what demand calls for, before holds and bounds
	last              int // what was advised
	started, measured time.Time

	meter          meter
	sure, possible float64 // smoothed demand
	jitter         jitter

	demand     recorder // of the root of demand; if published, of a replica's cores
	forecaster forecaster
	model      *Model
	trained    int64  // the minute of the latest training
	shared     *State // restored, and not yet taken up

	needs   needs
	regret  regret
	roster  roster
	fall    fall
	backlog backlog

	// The published method's.
	memory  recorder
	applied time.Time
}

// Advise takes in an observation that is later than the one before.
func (a *Advisor) Advise(s *Settings, o *Observation) Advice {
	current := o.Desired
	if current < 0 && s.SeesAll {
		current = len(o.Replicas)
	}
	var (
		count  int
		reason Reason
	)
	switch {
	case !s.advises(o.Controller):
		reason = NotEnabled
	case current < 0:
		reason = PartialView
	case s.Method == Published:
		count, reason = a.advisePublished(s, o, current)
	default:
		count, reason = a.adviseByDemand(s, o, current)
	}
	switch {
	case !reason.HasCount():
	case count < s.Min:
		count, reason = s.Min, Minimum
	case count > s.Max:
		count, reason = s.Max, Maximum
	}
	a.last = count
	return Advice{Recommended: count, Current: max(current, 0), Reason: reason}
}

func (a *Advisor) adviseByDemand(s *Settings, o *Observation, current int) (int, Reason) {
	capacity, reason := s.capacity(o)
	if capacity == 0 {
		return 0, reason
	}
	d := a.meter.measure(s, o, capacity)
	if d.measured == 0 {
		return a.unmeasured(o, current)
	}
	missing := a.roster.missing(s, o, d.measured, a.count)
	if missing > 0 && a.roster.vouchedFor(o) {
		whole := float64(d.measured+missing) / float64(d.measured)
		d.sure, d.possible = d.sure*whole, d.possible*whole
	}
	a.smooth(o, d)

	// What may block shrinking, and the count to which each holds.
	hold, floor := Reason(""), 0
	fell, rising := a.fall.holds(s, o.Time, a.possible), a.backlog.rising(o)
	switch {
	case missing > 0:
		hold, floor = PartialData, a.standing(o, current)
	case rising:
		hold, floor = RisingBacklog, a.standing(o, current)
	case fell:
		hold = AbnormalFall
	}
	if o.Time.Sub(a.started) <= s.ShrinkAfter { // what came before is unknown
		hold, floor = cmp.Or(hold, Stabilizing), current
		a.count = max(a.count, min(current, roundUp(a.possible/s.Target/capacity)))
	}

	f := a.forecast(s, o, missing > 0 || fell)
	least := max(f.expected/s.Target, f.high, a.sure)
	switch {
	case d.saturated:
		least, reason = max(least, 2*a.sure), Saturated+reason
	case f.learned:
		reason = Forecast + reason
	}
	ample := roundUp(max(least, f.highest) / capacity)
	before := a.count
	if roundUp(least/capacity) > a.count {
		a.count = ample
	}
	// To go, a replica must be spare even if all that was measured is load, and noise adds to it.
	enough := max(ample, roundUp((f.expected+a.possible-a.sure+4*a.jitter.size())/s.Target/capacity))
	a.needs.add(min(enough, a.count), o.Time)
	if hold == "" {
		a.count, hold = a.needs.shrink(a.count, o.Time, s.ShrinkAfter, a.forecaster.seasoned, a.regret.undone), Stabilizing
	}
	a.regret.note(before, a.count, o.Time)
	if count := max(a.count, floor); count > enough || floor > a.count {
		return count, hold
	}
	return a.count, reason
}

// smooth averages demand over a few seconds, so that a short burst adds no replica.
func (a *Advisor) smooth(o *Observation, d demand) {
	since := o.Time.Sub(a.measured)
	if since > max(StaleFor, 3*o.Step) || a.started.IsZero() {
		a.started, a.needs, a.jitter = o.Time, nil, jitter{last: d.sure}
		a.sure, a.possible, since = d.sure, d.possible, 0
	}
	w := min(since.Seconds()/10, 1)
	a.sure, a.possible, a.measured = a.sure+w*(d.sure-a.sure), a.possible+w*(d.possible-a.possible), o.Time
	a.jitter.add(a.sure, weight(since, 5*time.Minute))
}

// forecast records present demand and looks ahead. Doubtful demand may be too
// low, and is recorded only if it is no lower than before.
func (a *Advisor) forecast(s *Settings, o *Observation, doubtful bool) forecast {
	if a.demand.turn(o) {
		a.takeShare(s)
		a.fall.turn(&a.demand.Minutes)
		if s.Method != Reactive {
			a.forecaster.turn(&a.demand.Minutes, s.ahead())
		}
	}
	if doubtful && !(root(a.sure) >= highest(a.demand.last(5))) {
		return forecast{expected: a.sure}
	}
	a.demand.add(float64(root(a.sure)))
	if s.Method == Reactive {
		return forecast{expected: a.sure}
	}
	a.forecaster.witness(a.sure)
	return a.forecaster.predict(a.model, a.demand.minute, a.sure)
}

// unmeasured holds the count for a while, when no replica shows its demand.
func (a *Advisor) unmeasured(o *Observation, current int) (int, Reason) {
	switch {
	case a.measured.IsZero() || o.Time.Sub(a.measured) > StaleFor:
		return 0, NoData
	case slices.ContainsFunc(o.Replicas, func(r Replica) bool { return !r.typical() && r.CPU >= 0 }):
		return max(a.count, a.standing(o, current)), PartialData
	default:
		return max(a.count, a.standing(o, current)), Stale
	}
}

// standing is the count that shrinks nothing. Without the cluster's word, the
// replicas in sight may include a rollout's extra ones, which must not add any.
func (a *Advisor) standing(o *Observation, current int) int {
	if o.Desired < 0 && a.last > 0 {
		return min(current, a.last)
	}
	return current
}

func roundUp(replicas float64) int {
	const rounding = 1e-4 // an exact fit needs no further replica
	if !(replicas < math.MaxInt32) {
		return math.MaxInt32
	}
	return int(math.Ceil(replicas - rounding))
}
