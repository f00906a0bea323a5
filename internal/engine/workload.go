package engine

import (
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/replicas"
)

// workload is the groups of one service, and its replica advice.
type workload struct {
	id     sample.Workload
	groups []*group

	scale     sample.Scale
	scaleSeen time.Time // when that arrived

	// By the data's clock, and of JVMs and containers only.
	first, latest, advised time.Time
	step                   time.Duration

	advisor replicas.Advisor
	advice  replicas.Advice
}

func (e *Engine) workload(id sample.Workload) *workload {
	w := e.workloads[id]
	if w == nil {
		w = &workload{id: id}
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

func (w *workload) notice(ent *entity) {
	if at := ent.result.Time; scalable(ent.result.Entity.Kind) && at.After(w.latest) {
		if w.first.IsZero() {
			w.first = at
		}
		w.latest = at
		if step := ent.tracker.Pace.Step(); step > 0 {
			w.step = step
		}
	}
}

// advise renews the advice about once a step.
func (e *Engine) advise(w *workload) {
	if !w.latest.After(w.advised.Add(w.step * 3 / 4)) {
		return
	}
	w.advised = w.latest
	w.advice = w.advisor.Advise(e.settings.Replicas, w.observation())
}

// adviceAt returns the advice to report at now. Once the workload has fallen
// silent, a count is held for a while and nothing else is reported.
func (w *workload) adviceAt(now time.Time, visible bool) (advice replicas.Advice, ok bool) {
	if visible {
		return w.advice, true
	}
	advice = w.advice
	advice.Reason = replicas.Stale
	return advice, advice.Recommended > 0 && slices.ContainsFunc(w.groups, func(g *group) bool { return now.Sub(g.seen) <= staleFor })
}

// observation counts each replica once: by its JVMs where they report CPU,
// else by its containers.
func (w *workload) observation() *replicas.Observation {
	o := &replicas.Observation{Time: w.latest, Request: math.NaN(), Limit: math.NaN(), Desired: -1}
	if !w.scale.Time.IsZero() && w.latest.Sub(w.scale.Time) < staleFor {
		o.Desired = w.scale.Desired
	}

	type usage struct {
		replicas.Replica
		kind           sample.Kind
		request, limit float64
	}
	var usages []usage
	places := map[string]int{}
	for _, kind := range []sample.Kind{sample.JVM, sample.Container} {
		for _, g := range w.groups {
			if g.id.Kind != kind {
				continue
			}
			for _, ent := range g.entities {
				if step := max(ent.tracker.Pace.Step(), w.step); step > 0 && w.latest.Sub(ent.result.Time) > step*5/2 {
					continue
				}
				place, known := places[ent.replica]
				if !known {
					place, places[ent.replica] = len(usages), len(usages)
					usages = append(usages, usage{Replica: replicas.Replica{CPU: math.NaN()}, request: math.NaN(), limit: math.NaN()})
				}
				u := &usages[place]
				u.Atypical = u.Atypical || w.atypical(ent)
				if u.kind != kind && math.IsNaN(u.CPU) {
					u.kind, u.request, u.limit = kind, math.NaN(), math.NaN()
				}
				if u.kind == kind {
					u.CPU, u.request, u.limit = addKnown(u.CPU, ent.values[sample.CPU]), addKnown(u.request, ent.values[sample.CPURequest]), addKnown(u.limit, ent.values[sample.CPULimit])
				}
			}
		}
	}
	// During a rollout replicas may differ, and the newest shows what is to come.
	for _, u := range usages {
		o.Replicas = append(o.Replicas, u.Replica)
		if u.request > 0 || u.limit > 0 {
			o.Request, o.Limit = u.request, u.limit
		}
	}
	return o
}

// atypical reports whether an entity's CPU is no measure of demand. Warm-up is
// left out only for a newcomer: a workload that is all new has nothing better.
func (w *workload) atypical(ent *entity) bool {
	faulty := ent.result.Warning != verdict.None && ent.result.Warning != verdict.Unknown
	return faulty || (ent.tracker.WarmingUp() && ent.started.After(w.first))
}

// addKnown adds two numbers of which either may be NaN.
func addKnown(a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	default:
		return a + b
	}
}
