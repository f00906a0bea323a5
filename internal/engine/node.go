package engine

import (
	"cmp"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

type node struct{ cluster, name string }

// utilization follows how much of a node is in use.
type utilization struct{ cpu, memory verdict.Utilization }

// judgeNode adds to a node's result which of its resources are overutilised.
func (e *Engine) judgeNode(ent *Entity) {
	if ent.utilization == nil {
		ent.utilization = &utilization{}
	}
	r, u, now := &ent.Result, ent.utilization, &ent.Tracker.Now
	u.cpu.Observe(r.Time, now[signals.CPU]/now[signals.CPUCapacity])
	u.memory.Observe(r.Time, now[signals.Memory]/now[signals.MemoryLimit])
	r.Pressures = r.Pressures[:0]
	if u.cpu.Known {
		r.Pressures = append(r.Pressures, result.Pressure{Resource: "cpu", Over: u.cpu.Over})
	}
	if u.memory.Known {
		r.Pressures = append(r.Pressures, result.Pressure{Resource: "memory", Over: u.memory.Over})
	}
	e.nodes[node{r.ID.Workload.Cluster, r.ID.Name}] = u
}

// OnOverutilizedNode reports whether the entity's node is short of any resource.
func (e *Engine) OnOverutilizedNode(ent *Entity) bool {
	u := cmp.Or(e.nodes[node{ent.Result.ID.Workload.Cluster, ent.Result.Node}], e.nodes[node{name: ent.Result.Node}])
	return u != nil && (u.cpu.Over || u.memory.Over)
}
