// Package advice counts each workload's replicas among the engine's entities,
// and asks package replicas how many there should be.
package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// Workload is the replica advice of one workload.
type Workload struct {
	ID     topology.Workload
	engine *engine.Engine
	policy replicas.Settings

	scale     sample.Scale // what the cluster last said
	scaleSeen time.Time    // when that arrived

	// By the data's clock, and only of entities that bear on the advice.
	first, latest, advised time.Time
	step                   time.Duration
	arrived                int // samples since the last advice

	census  census
	advisor replicas.Advisor
	advice  replicas.Advice
	fitting bool // a fitting is queued or running
}

// New returns the advice for one of an engine's workloads.
func New(id topology.Workload, e *engine.Engine, policy replicas.Settings) *Workload {
	return &Workload{ID: id, engine: e, policy: policy}
}

// SetScale takes in what the cluster says of the workload, which arrived at now.
func (w *Workload) SetScale(scale sample.Scale, now time.Time) { w.scale, w.scaleSeen = scale, now }

// CountSamples takes note of the samples of entities that have just been judged.
func (w *Workload) CountSamples(entities []*engine.Entity) {
	for _, ent := range entities {
		if !w.counts(ent) {
			continue
		}
		w.arrived++
		if at := ent.Result.Time; at.After(w.latest) {
			w.first, w.latest, w.step = cmp.Or(w.first, at), at, cmp.Or(ent.Tracker.Pace.Step(), w.step)
		}
	}
}

// counts reports whether an entity is a replica, or carries the signal of demand.
func (w *Workload) counts(ent *engine.Entity) bool {
	return scalable(ent.Result.ID.Kind) || customValue(ent, w.policy.Signal) >= 0
}

func scalable(kind topology.Kind) bool { return kind == topology.JVM || kind == topology.Container }

// Renew works out new advice about once a step, and reports whether it did. It
// waits a little for every replica to report: readings from before and after
// load has moved between them do not add up.
func (w *Workload) Renew() bool {
	wait := w.step * 3 / 4
	if w.arrived < w.census.punctual {
		wait *= 2
	}
	if !w.latest.After(w.advised.Add(wait)) {
		return false
	}
	w.advised, w.arrived = w.latest, 0
	w.advice = w.advisor.Advise(&w.policy, w.observation())
	return true
}

// Latest returns the latest advice, and the time of the data that it rests on.
func (w *Workload) Latest() (replicas.Advice, time.Time) { return w.advice, w.advised }

// FirstSampleAt is the time of the first sample that bore on the advice.
func (w *Workload) FirstSampleAt() time.Time { return w.first }

// AdviceAt returns the advice to report at now, or false if there is nothing to say.
// live says that some entity of the workload is reporting the present. Once the
// replicas have fallen silent, their last count is held for a while.
func (w *Workload) AdviceAt(now time.Time, live bool) (advice replicas.Advice, ok bool) {
	groups := w.engine.GroupsOf(w.ID)
	wasLive := slices.ContainsFunc(groups, func(g *engine.Group) bool { return now.Sub(g.SeenLive) <= replicas.StaleFor })
	switch {
	case !live && !wasLive: // what history would have advised is of no use now
		return advice, false
	case live && (w.advice.Recommended == 0 || !w.replicasLag(groups)):
		return w.advice, true
	case w.advice.Recommended == 0 || now.Sub(w.census.heard) > replicas.StaleFor:
		return replicas.Advice{Reason: replicas.NoData}, live
	}
	advice = w.advice
	advice.Reason = replicas.Stale
	return advice, true
}

// replicasLag reports whether the entities that the advice rests on have
// stopped, while others of the workload go on.
func (w *Workload) replicasLag(groups []*engine.Group) bool {
	const missedSteps = 4
	return w.step > 0 && slices.ContainsFunc(groups, func(g *engine.Group) bool { return g.Latest.Sub(w.latest) > missedSteps*w.step })
}

// MustKeep reports whether the cluster has spoken of the workload lately, or a fitting is out.
func (w *Workload) MustKeep(now time.Time) bool {
	return w.fitting || now.Sub(w.scaleSeen) <= replicas.StaleFor
}

// State returns a snapshot of what has been learned of demand, and the last count.
func (w *Workload) State() *replicas.State { return w.advisor.State(&w.policy) }

// Resume takes up an earlier State.
func (w *Workload) Resume(state *replicas.State) { w.advisor.Restore(&w.policy, state, w.latest) }
