package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/replicas"
)

const (
	// staleFor is how long advice and cluster state outlive their input.
	staleFor = 10 * time.Minute
	// A silent entity keeps its trends, and its record of restarts, for
	// entityPatience. A group that has lost all its entities goes after
	// groupPatience, and is loaded again if it returns.
	entityPatience = 20 * time.Minute
	groupPatience  = time.Hour
)

// Report calls the two functions for everything that is current at now. Their
// arguments are valid during the call.
func (e *Engine) Report(now time.Time, entity func(*Result), workload func(WorkloadResult)) {
	e.sweep(now)
	for _, w := range e.workloads {
		var heard []*group
		current := false
		for _, g := range w.groups {
			present, past := e.reportGroup(g, now, entity)
			if current = current || present; present || past {
				heard = append(heard, g)
			}
		}
		advice, ok := w.adviceAt(now, current)
		// History teaches, but what it would have advised is of no use now.
		if !current && !slices.ContainsFunc(w.groups, func(g *group) bool { return now.Sub(g.live) <= staleFor }) {
			advice, ok = replicas.Advice{}, false
		}
		switch {
		case len(heard) > 0:
			workload(WorkloadResult{Workload: w.id, Progress: e.leastProgress(heard), Advice: advice})
		case ok:
			workload(WorkloadResult{Workload: w.id, Progress: e.leastProgress(w.groups), Advice: advice})
		}
	}
}

// reportGroup also says whether the group is hearing of the present, and of the past.
func (e *Engine) reportGroup(g *group, now time.Time, entity func(*Result)) (present, past bool) {
	for _, ent := range g.entities {
		switch {
		case !ent.visible(now, e.settings.ExpireAfter, g.step):
		case ent.past:
			past = true
		default:
			present = true
			entity(&ent.result)
		}
	}
	if e.store != nil {
		if e.poll(g, now); !present && !past {
			e.saveSilent(g)
		}
	}
	return present, past
}

func (e *Engine) leastProgress(groups []*group) float64 {
	const training = 0.99 // only a model completes it
	least := 1.0
	for _, g := range groups {
		if g.model == nil {
			least = min(least, g.progress(&e.settings.Learning), training)
		}
	}
	return least
}

// sweep forgets what has long been silent, or in a crowd all that is silent.
// How many can speak at once is for feature extraction to limit.
func (e *Engine) sweep(now time.Time) {
	const crowdedEntities, crowdedWorkloads = 150_000, 20_000
	every, entityPatience, groupPatience := time.Minute, entityPatience, groupPatience
	if e.entities > crowdedEntities || len(e.workloads) > crowdedWorkloads {
		every, entityPatience, groupPatience = 5*time.Second, 0, 0
	}
	if now.Sub(e.swept).Abs() < every {
		return
	}
	e.swept = now
	for id, w := range e.workloads {
		w.groups = slices.DeleteFunc(w.groups, func(g *group) bool {
			g.entities = slices.DeleteFunc(g.entities, func(ent *entity) bool {
				gone := now.Sub(ent.seen) > entityPatience && !ent.visible(now, e.settings.ExpireAfter, g.step)
				if gone {
					delete(g.byName, ent.result.Entity.Name)
					e.entities--
					e.forgetNode(ent.result.Entity)
				}
				return gone
			})
			// What cannot be loaded again is kept.
			irreplaceable := e.trusting || (e.store == nil && g.lasting)
			return len(g.entities) == 0 && !g.busy && !g.polling && !g.syncing && !irreplaceable && now.Sub(g.seen) > groupPatience
		})
		if len(w.groups) == 0 && !w.busy && now.Sub(w.scaleSeen) > staleFor {
			delete(e.workloads, id)
		}
	}
}

// groups yields every group, in an order that does not change from run to run.
func (e *Engine) groups() iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for _, id := range slices.SortedFunc(maps.Keys(e.workloads), func(a, b sample.Workload) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		}) {
			for _, g := range e.workloads[id].groups {
				if !yield(g) {
					return
				}
			}
		}
	}
}
