package engine

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/replicas"
)

// workload is the groups of one service, and its replica advice.
type workload struct {
	id     sample.Workload
	groups []*group

	scale     sample.Scale
	scaleSeen time.Time // when that arrived

	// By the data's clock, and only of entities that bear on the advice.
	first, latest, advised time.Time
	step                   time.Duration
	arrived                int // samples since the last advice

	policy  replicas.Settings
	census  census
	advisor replicas.Advisor
	advice  replicas.Advice

	recalled bool      // its stored state has been asked for
	lasting  bool      // it has had a count for long enough to be worth storing
	saved    time.Time // by the data's clock
	busy     bool      // a task is out
}

func (e *Engine) workload(id sample.Workload) *workload {
	w := e.workloads[id]
	if w == nil {
		w = &workload{id: id, policy: e.settings.Replicas.For(id.Namespace, id.Name)}
		if w.policy.Method == "" && e.settings.Preset == Published {
			w.policy.Method = replicas.Published
		}
		e.workloads[id] = w
	}
	return w
}

// runsJVM reports whether id is a group of containers whose JVMs are watched too.
func (w *workload) runsJVM(id sample.Group) bool {
	return id.Kind == sample.Container && slices.ContainsFunc(w.groups, func(g *group) bool {
		return g.id.Kind == sample.JVM && (g.id.Role == id.Role || g.id.Role == "") &&
			len(g.entities) > 0 && g.entities[0].problem == ""
	})
}

func scalable(kind sample.Kind) bool { return kind == sample.JVM || kind == sample.Container }

// counts reports whether an entity is a replica, or carries the signal of demand.
func (w *workload) counts(ent *entity) bool {
	return scalable(ent.result.Entity.Kind) || ent.series(w.policy.Signal) >= 0
}

func (w *workload) notice(ent *entity) {
	if !w.counts(ent) {
		return
	}
	w.arrived++
	if at := ent.result.Time; at.After(w.latest) {
		if w.first.IsZero() {
			w.first = at
		}
		w.latest = at
		if step := ent.tracker.Pace.Step(); step > 0 {
			w.step = step
		}
	}
}

// advise renews the advice about once a step. It waits a little for every
// replica to report: readings from before and after load has moved between
// them do not add up.
func (e *Engine) advise(w *workload) {
	wait := w.step * 3 / 4
	if w.arrived < w.census.punctual {
		wait *= 2
	}
	if e.trusting || !w.latest.After(w.advised.Add(wait)) {
		return
	}
	w.advised, w.arrived = w.latest, 0
	w.advice = w.advisor.Advise(&w.policy, e.observation(w))
	e.scheduleWorkload(w)
}

// adviceAt returns the advice to report at now. Once the replicas have fallen
// silent, a count is held for a while and nothing else is reported.
func (w *workload) adviceAt(now time.Time, visible bool) (advice replicas.Advice, ok bool) {
	const missedSteps = 4
	silence := now.Sub(w.census.heard)
	// Other entities of the workload may outlast those that the advice rests on.
	if visible && (w.advice.Recommended == 0 || !w.outlasted(missedSteps*w.step)) {
		return w.advice, true
	}
	if w.advice.Recommended == 0 || silence > replicas.StaleFor {
		return replicas.Advice{Reason: replicas.NoData}, visible
	}
	advice = w.advice
	advice.Reason = replicas.Stale
	return advice, true
}

func (w *workload) outlasted(by time.Duration) bool {
	return by > 0 && slices.ContainsFunc(w.groups, func(g *group) bool { return g.latest.Sub(w.latest) > by })
}
