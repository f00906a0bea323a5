package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

const (
	// KeepEntityFor is how long a silent entity keeps its trends and its record of restarts.
	KeepEntityFor = 20 * time.Minute
	// keepGroupFor is how long a silent group keeps its detector.
	keepGroupFor = time.Hour
)

// Sweep forgets what has long been silent, or in a very large fleet all that is
// silent. It asks release before it forgets a group, and returns the warnings
// that ended with their entities. It may be called at any rate: swept is false
// if the last sweep was too recent for another.
func (e *Engine) Sweep(now time.Time, release func(*Group) bool) (ended []result.Event, swept bool) {
	const crowdedEntities, crowdedWorkloads = 150_000, 20_000
	every, keepEntity, keepGroup := time.Minute, KeepEntityFor, keepGroupFor
	if e.entities > crowdedEntities || len(e.workloads) > crowdedWorkloads {
		every, keepEntity, keepGroup = 5*time.Second, 0, 0
	}
	if now.Sub(e.swept).Abs() < every {
		return nil, false
	}
	e.swept = now

	for id, groups := range e.workloads {
		for _, g := range groups {
			g.Entities = slices.DeleteFunc(g.Entities, func(ent *Entity) bool {
				gone := now.Sub(ent.Seen) > keepEntity && !e.isReporting(g, ent, now)
				if gone {
					e.forget(g, ent)
					ended = appendEnd(ended, ent.Result.ID, ent.Result.Time, ent.announced)
				}
				return gone
			})
			ended = g.forgetUnresumed(ended)
		}
		e.workloads[id] = slices.DeleteFunc(groups, func(g *Group) bool {
			return len(g.Entities) == 0 && now.Sub(g.Seen) > keepGroup && release(g)
		})
		if len(e.workloads[id]) == 0 {
			delete(e.workloads, id)
		}
	}
	slices.SortFunc(ended, func(a, b result.Event) int { return cmp.Compare(a.Entity.String(), b.Entity.String()) })
	return ended, true
}

// forget takes an entity out of the indexes.
func (e *Engine) forget(g *Group, ent *Entity) {
	name := ent.Result.ID.Name
	delete(g.byName, name)
	e.entities--
	if g.ID.Kind == topology.Node {
		delete(e.nodes, node{g.ID.Workload.Cluster, name})
	}
}

// forgetUnresumed drops the states of entities that have long failed to report
// again, and appends the ends of their warnings.
func (g *Group) forgetUnresumed(ended []result.Event) []result.Event {
	for name, s := range g.toResume {
		if g.Latest.Sub(s.Signals.Latest) > keepGroupFor {
			delete(g.toResume, name)
			ended = appendEnd(ended, topology.Entity{Group: g.ID, Name: name}, s.Signals.Latest, s.Verdict.Warning)
		}
	}
	return ended
}

// appendEnd appends the end of an entity's warning, if it has one.
func appendEnd(ended []result.Event, id topology.Entity, lastSample time.Time, warning verdict.Cause) []result.Event {
	if warning == verdict.None {
		return ended
	}
	return append(ended, result.Event{Entity: id, Time: lastSample, From: warning})
}
