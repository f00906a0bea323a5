package sim

import (
	"fmt"
	"slices"

	"github.com/foreshock/foreshock/internal/scorecard"
)

// A fault is a plan under way.
type fault struct {
	faultPlan
	world  *world
	victim *replica // unless it is on all
	bad    *release // that brings it, if one does
	rate   float64  // requests a second that a replica is expected to serve meanwhile
	fixAt  float64
	fixed  bool // no further process gets it
	label  scorecard.Fault
}

// An affliction is a fault in one replica.
type affliction struct {
	onset, age float64
	requests   float64 // that have arrived since
	pace       float64 // replicas differ a little
	dose       float64 // about 1 when something runs out
	room       float64
	failure    float64 // when service ended
	death      float64 // when it is killed for that
}

// leaked returns how much has leaked, given the room that there was at first.
func (a *affliction) leaked(room float64) float64 {
	if a.room == 0 {
		a.room = room
	}
	return a.dose * a.room
}

func (w *world) beginFault(plan faultPlan) {
	f := &fault{faultPlan: plan, world: w, fixAt: never}
	demand := w.shape.mean(w.t, f.length)
	f.rate = demand * w.peakRate * float64(w.Workload.replicas) / float64(w.wantedFor(demand))
	if f.course != exhausts {
		f.fixAt = w.t + f.length
	}
	where := "on all replicas"
	switch {
	case f.withRelease:
		bad := w.nextRelease(w.dice, *w.release)
		if f.rebuild != nil {
			f.rebuild(f, &bad)
		}
		w.good = w.release
		f.bad, where = w.deploy(bad), "with a release"
	case !f.onAll:
		f.victim, where = w.replicas[0], "on one replica"
	}
	f.label = scorecard.Fault{What: fmt.Sprintf("%s, %s", f.what, where), Causes: []string{f.cause}}
	if f.alike != nil {
		f.label.Causes = append(f.label.Causes, f.alike(w.Workload)...)
	}
	if f.perRequest {
		f.label.What += ", per request"
	}
	if w.t < 0 {
		f.label.What += ", under way at install"
	}
	w.fault = f
}

func (f *fault) strikes(r *replica) bool {
	return !f.fixed && (f.victim == nil || f.victim == r) && (f.bad == nil || f.bad == r.release)
}

// afflict adds the fault to the effects on a replica, for the step that ends now.
func (f *fault) afflict(r *replica, dt float64) {
	w, p := f.world, r.process
	if r.affliction == nil {
		// The room for a leak is only known once the process has started up.
		if !f.strikes(r) || f.course == exhausts && p.age < w.startup {
			return
		}
		r.affliction = &affliction{onset: max(w.t-dt, p.born), pace: w.jitter(0.08), failure: never, death: never}
	}
	a := r.affliction
	a.age, a.requests = w.t-a.onset, a.requests+p.service.offered*dt
	growth := dt / f.length * a.pace * w.jitter(0.2)
	if f.perRequest {
		growth *= p.service.offered / f.rate
	}
	if a.failure == never || p.exhausted == "" || p.exhausted == heapSpace {
		a.dose += growth
	}
	p.effects.faulty = true
	f.apply(f, a, p, &p.effects)
	switch p.exhausted {
	case descriptors, tasks, metaspace, directSpace: // what needs more of it fails
		p.effects.errors += 0.6
	case heapSpace:
		p.effects.silent = w.chance(p.heap.stopped)
	}
}

// noteFailure starts the clock of a replica that has run out of something.
func (f *fault) noteFailure(r *replica) {
	w, a := f.world, r.affliction
	if f.course != exhausts || a.failure != never {
		return
	}
	// A probe or a person ends it. Nothing fails when the code cache is full, so that takes longest.
	a.failure, a.death = w.t, w.t+w.spread(minute, 20*minute)
	if r.process.exhausted == codeCache {
		a.death = w.t + w.spread(30*minute, 4*hour)
	}
	if f.victim != nil {
		f.fixed = true
	} else if f.fixAt == never { // it comes back after each restart, until someone mends it
		f.fixAt = a.death + w.spread(10*minute, clamp(1.5*f.length, 20*minute, 12*hour))
	}
}

// cure ends a replica's affliction, and labels the part of it that was watched.
func (f *fault) cure(r *replica) {
	w, a := f.world, r.affliction
	r.affliction = nil
	if a.onset >= w.length || w.t <= 0 || a.failure <= 0 {
		return
	}
	// The replica's metrics are stamped a little after the world's clock.
	span := scorecard.Span{Replica: r.name, Onset: w.timeAt(max(0, a.onset+r.phase)), End: w.timeAt(min(w.t, w.length) + r.phase)}
	if a.failure != never {
		span.Failure = w.timeAt(a.failure + r.phase)
	}
	f.label.Spans = append(f.label.Spans, span)
}

// advanceFaults begins, mends and ends faults, one at a time.
func (w *world) advanceFaults() {
	f := w.fault
	if f == nil {
		if len(w.plans) > 0 && w.t >= max(w.plans[0].onset, w.calmUntil) && !w.isRolling() && !slices.ContainsFunc(w.current, hidesFaults) {
			// One that an earlier fault has delayed is dropped, unless most of it would be seen.
			if w.t+0.8*w.plans[0].length < w.length {
				w.beginFault(w.plans[0])
			}
			w.plans = w.plans[1:]
		}
		return
	}
	if !f.fixed && w.t >= f.fixAt {
		f.fix()
	}
	for _, r := range w.replicas {
		if r.affliction != nil {
			return
		}
	}
	if f.fixed {
		w.endFault()
	}
}

func (f *fault) fix() {
	w := f.world
	f.fixed = true
	switch {
	case f.bad != nil:
		w.deploy(*w.good)
	case f.course == passes:
		for _, r := range w.replicas {
			if r.affliction != nil {
				f.cure(r)
			}
		}
	case f.victim != nil:
		f.victim.outdated = true
	default:
		w.deploy(*w.release)
	}
}

func (w *world) endFault() {
	for _, r := range w.replicas {
		if r.affliction != nil {
			w.fault.cure(r)
		}
	}
	if len(w.fault.label.Spans) > 0 {
		w.labels.Faults = append(w.labels.Faults, w.fault.label)
	}
	w.fault, w.calmUntil = nil, w.t+calm
	w.nextDeploy = max(w.nextDeploy, w.t+w.between(hour, day))
}
