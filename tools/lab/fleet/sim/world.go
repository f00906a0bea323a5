package sim

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/scorecard"
)

const (
	// unwatchedStep is the step before install and after the watch, when nothing is exported.
	unwatchedStep = 2 * minute
	// longestEpilogue is how long a leak is followed after the watch, to learn when service would end.
	longestEpilogue = 3 * week
)

// A world is a workload as it runs.
type world struct {
	*Workload
	dice
	t   float64
	err error

	shape                               shape
	demandNoise, mixNoise, backendNoise wander
	upcoming, current                   []event

	replicas      []*replica // oldest first
	serial        int
	leader        *replica
	release, good *release // good is the last before a bad one
	wanted        int
	smoothDemand  float64
	neededAt      float64 // when all the wanted replicas last were
	nextMove      float64
	nextDeploy    float64

	plans     []faultPlan
	fault     *fault
	calmUntil float64

	labels scorecard.Labels
}

// Run simulates the workload and returns what happened. It calls emit with each
// step's metrics, which are valid during the call and must not be changed.
func (w *Workload) Run(emit func(pmetric.Metrics) error) (*scorecard.Labels, error) {
	first := w.first
	world := &world{
		Workload: w, dice: newDice(w.seed, w.index, lifeStream), t: -unwatchedStep * float64(int(w.age/unwatchedStep)),
		shape: w.drawShape(), upcoming: w.drawEvents(w.length + longestEpilogue),
		release: &first, wanted: w.replicas, plans: w.faultPlans, nextMove: -never, calmUntil: -never,
		labels: scorecard.Labels{About: w.String()},
	}
	return &world.labels, world.run(emit)
}

func (w *world) run(emit func(pmetric.Metrics) error) error {
	w.nextDeploy, w.neededAt = w.deployGap*w.ExpFloat64(), w.t
	for range w.wanted {
		w.addReplica()
	}
	w.note("first hours after install", nil, 0, 6*hour)
	for w.t < 0 && w.err == nil {
		w.advance(unwatchedStep)
	}
	out := newExporter(w)
	for w.t < w.length && w.err == nil {
		w.advance(w.step)
		if w.err == nil && !slices.ContainsFunc(w.current, func(e event) bool { return e.unseen }) {
			w.err = out.export(emit)
		}
	}
	for w.fault != nil && w.fault.course == exhausts && w.t < w.length+longestEpilogue && w.err == nil {
		w.advance(unwatchedStep)
	}
	if w.fault != nil {
		w.endFault()
	}
	return w.err
}

// note labels something harmless, on one replica or with nil on all.
func (w *world) note(what string, r *replica, start, end float64) {
	if end < 0 || start > w.length {
		return
	}
	a := scorecard.Activity{What: what, Start: w.timeAt(start), End: w.timeAt(end)}
	if r != nil {
		a.Replica = r.name
	}
	w.labels.Activities = append(w.labels.Activities, a)
}

func (w *world) advance(dt float64) {
	w.t += dt
	w.advanceEvents(dt)
	w.advanceFaults()
	// A deploy would hide a leak, so there is none while a fault lasts.
	if w.t >= w.nextDeploy && w.fault == nil {
		w.deploy(w.nextRelease(w.dice, *w.release))
		w.nextDeploy = w.t + hour + w.deployGap*w.ExpFloat64()
	}

	demand := w.shape(w.t) * w.demandNoise.next(w.dice, dt, 15*minute, 0.06)
	for i := range w.current {
		if e := &w.current[i]; e.surge > demand {
			demand += (e.surge - demand) * e.strength(w.t, dt)
		}
	}
	w.autoscale(demand, dt)
	w.reconcile()
	if w.leaderShare > 0 && w.leader != w.replicas[0] {
		w.leader = w.replicas[0]
		w.note("leader", w.leader, w.t, w.length)
	}

	// What is drained from one replica goes to the others, and what is drained from all goes elsewhere.
	var shares, traffic float64
	for _, r := range w.replicas {
		w.gatherEffects(r, dt)
		if r.share = 0; r.isReady(w.t) {
			r.share = r.weight * r.noise.next(w.dice, dt, 30*minute, w.imbalance/2) * r.process.effects.traffic
			shares, traffic = shares+r.share, max(traffic, r.process.effects.traffic)
		}
	}
	perShare := demand * w.peakRate * float64(w.Workload.replicas) * traffic / max(shares, 1e-9)
	shared := weather{w.mixNoise.next(w.dice, dt, 3*hour, w.mixDeviation), w.backendNoise.next(w.dice, dt, hour, 0.12)}
	for _, r := range w.replicas {
		if r.isUp(w.t) {
			r.process.step(w.dice, w.t, dt, r.share*perShare, shared)
			w.checkSurvival(r)
		}
	}
}

func (w *world) advanceEvents(dt float64) {
	w.current = slices.DeleteFunc(w.current, func(e event) bool { return e.end <= w.t-dt })
	for ; len(w.upcoming) > 0 && w.upcoming[0].start < w.t; w.upcoming = w.upcoming[1:] {
		e := w.upcoming[0]
		if e.end <= w.t-dt || w.fault != nil && hidesFaults(e) {
			continue
		}
		what := e.what
		if e.oldestOnly && w.Workload.replicas > 1 {
			what += " on the oldest replica"
		}
		w.note(what, nil, e.start, e.end)
		w.replicas[0].outdated = w.replicas[0].outdated || e.evicts
		w.current = append(w.current, e)
	}
}

func (w *world) gatherEffects(r *replica, dt float64) {
	e := &r.process.effects
	*e = noEffects
	for i := range w.current {
		if event := &w.current[i]; event.effect != nil && (!event.oldestOnly || r == w.replicas[0]) {
			event.effect(e, event.strength(w.t, dt))
		}
	}
	if r == w.leader {
		w.lead(e)
	}
	if w.fault != nil && r.isUp(w.t) {
		w.fault.afflict(r, dt)
	}
}

func (w *world) checkSurvival(r *replica) {
	p, a := r.process, r.affliction
	if p.exhausted != "" && a != nil {
		w.fault.noteFailure(r)
	}
	switch {
	case p.exhausted == memory:
		w.crash(r, "OOMKilled")
	case a == nil && p.exhausted != "", a != nil && w.t >= a.death, p.effects.crashAfter > 0 && p.age >= p.effects.crashAfter:
		w.crash(r, "Error")
	}
}
