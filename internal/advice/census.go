package advice

import (
	"cmp"
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// census turns a workload's entities into its replicas. Its storage is reused.
type census struct {
	replicas.Observation
	sizes  []size         // of each replica
	places map[string]int // by the replica's name

	heard    time.Time // when the latest sample that it has counted arrived
	punctual int       // how many entities were not overdue
}

// size is a replica's CPU request and limit, and the kind of entity that it is measured by.
type size struct {
	kind           topology.Kind
	request, limit float64
}

const (
	overdueAfterSteps = 1.25 // the advice does not wait for an entity that has been silent for longer
	goneAfterSteps    = 2.5  // an entity that has been silent for longer is no replica
)

// observation counts each replica once: by its JVMs where they report CPU,
// else by its containers. It is valid until the next one.
func (w *Workload) observation() *replicas.Observation {
	c, unknown := &w.census, math.NaN()
	c.Observation = replicas.Observation{
		Time: w.latest, Step: w.step, Replicas: c.Replicas[:0], Controller: w.scale.Controller,
		Request: unknown, Limit: unknown, Backlog: unknown, Desired: -1, Ready: -1,
	}
	if !w.scale.Time.IsZero() && w.latest.Sub(w.scale.Time) < replicas.StaleFor {
		c.Desired, c.Ready = w.scale.Desired, w.scale.Ready
	}
	if c.places == nil {
		c.places = map[string]int{}
	}
	clear(c.places)
	c.sizes, c.punctual = c.sizes[:0], 0

	groups, before, shared := w.engine.GroupsOf(w.ID), c.heard, unknown
	// In this order, so that a replica is measured by its JVM if it can be.
	for _, kind := range [...]topology.Kind{topology.JVM, topology.Container, topology.Custom} {
		for _, g := range groups {
			if g.ID.Kind != kind {
				continue
			}
			for _, ent := range g.Entities {
				missed := w.missedSteps(ent, before)
				if missed > goneAfterSteps || ent.Result.State == result.Down {
					continue
				}
				c.Backlog = addKnown(c.Backlog, customValue(ent, w.policy.Backlog))
				if !w.counts(ent) {
					continue
				}
				overdue := missed > overdueAfterSteps
				if !overdue {
					c.punctual++
				}
				if ent.Seen.After(c.heard) {
					c.heard = ent.Seen
				}
				if place, known := c.places[ent.Replica]; scalable(kind) {
					c.add(w, ent, overdue)
					c.Overutilized = c.Overutilized || w.engine.OnOverutilizedNode(ent)
				} else if known {
					c.Replicas[place].Load = addKnown(c.Replicas[place].Load, w.load(ent))
				} else {
					shared = addKnown(shared, w.load(ent))
				}
			}
		}
	}
	c.share(shared)
	// During a rollout replicas may differ, and the newest shows what is to come.
	for _, s := range c.sizes {
		if s.request > 0 || s.limit > 0 {
			c.Request, c.Limit = s.request, s.limit
		}
	}
	return &c.Observation
}

// missedSteps is how long an entity has been silent. One whose sample arrived
// after the last census, at before, has missed none, whatever its clock says.
func (w *Workload) missedSteps(ent *engine.Entity, before time.Time) float64 {
	step := max(ent.Tracker.Pace.Step(), w.step)
	if step == 0 || (ent.Seen.After(before) && !before.IsZero()) {
		return 0
	}
	return float64(w.latest.Sub(ent.Result.Time)) / float64(step)
}

// add counts a JVM or container towards its replica.
func (c *census) add(w *Workload, ent *engine.Entity, overdue bool) {
	place, known := c.places[ent.Replica]
	if !known {
		place, c.places[ent.Replica] = len(c.Replicas), len(c.Replicas)
		c.Replicas, c.sizes = append(c.Replicas, unmeasured()), append(c.sizes, size{})
	}
	r, s, v, kind := &c.Replicas[place], &c.sizes[place], &ent.Values, ent.Result.ID.Kind
	// Warm-up is left out only for a newcomer: a workload that is all new has nothing better.
	r.Warming = r.Warming || (ent.Tracker.WarmingUp() && ent.Started.After(w.first))
	c.Controller = cmp.Or(c.Controller, ent.Controller)
	r.Faulty = r.Faulty || wastesCPU(ent)
	if v[sample.Throttled] > r.Throttled || math.IsNaN(r.Throttled) {
		r.Throttled = v[sample.Throttled]
	}
	if s.kind != kind && math.IsNaN(r.CPU) {
		*s, r.Overdue, r.Memory = size{kind, math.NaN(), math.NaN()}, false, math.NaN()
	}
	if s.kind == kind {
		r.CPU, r.Overdue = addKnown(r.CPU, v[sample.CPU]), r.Overdue || overdue
		r.Memory = addKnown(r.Memory, v.First(sample.MemoryWorkingSet, sample.MemoryResident, sample.HeapUsed))
		s.request, s.limit = addKnown(s.request, v[sample.CPURequest]), addKnown(s.limit, v[sample.CPULimit])
	}
	if s.kind == kind || math.IsNaN(r.Load) {
		r.Load = addKnown(r.Load, w.load(ent))
	}
}

// share spreads a signal that belongs to no one replica, such as a load
// balancer's, over them all. It may be all that is seen of them.
func (c *census) share(load float64) {
	if math.IsNaN(load) {
		return
	}
	if len(c.Replicas) == 0 {
		const most = 10_000 // whatever a metric claims
		for range min(max(c.Desired, 1), most) {
			c.Replicas = append(c.Replicas, unmeasured())
		}
	}
	for i := range c.Replicas {
		r := &c.Replicas[i]
		r.Load, r.Overdue = addKnown(r.Load, load/float64(len(c.Replicas))), false
	}
}

func unmeasured() replicas.Replica {
	return replicas.Replica{CPU: math.NaN(), Throttled: math.NaN(), Load: math.NaN(), Memory: math.NaN()}
}

func (w *Workload) load(ent *engine.Entity) float64 {
	if signal := w.policy.Signal; signal != replicas.CPU && signal != replicas.Requests {
		return customValue(ent, signal)
	}
	return ent.Values[sample.Requests]
}

// customValue returns the entity's value of a custom series, or NaN.
func customValue(ent *engine.Entity, name string) float64 {
	for _, custom := range ent.Custom {
		if custom.Name == name {
			return custom.Value
		}
	}
	return math.NaN()
}

// wastesCPU reports whether the entity has a fault that spoils its CPU as a
// measure of demand. A leak does so only once the collector labours. A slowdown
// does not: that work is real, and more replicas help.
func wastesCPU(ent *engine.Entity) bool {
	const labouring = 0.05 // of the time
	switch ent.Result.Warning {
	case verdict.None:
		return false
	case verdict.CPUSpin, verdict.GCPressure, verdict.Deadlock, verdict.CrashLoop:
		return true
	default:
		return ent.Values[sample.GCTime] > labouring
	}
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
