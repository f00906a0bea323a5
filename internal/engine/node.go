package engine

import (
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

// node is the part of an entity that only nodes have.
type node struct{ cpu, memory verdict.Utilization }

// judgeNode adds ADApt's verdict to a node's result.
func (e *Engine) judgeNode(ent *entity) {
	if ent.node == nil {
		ent.node = &node{}
	}
	r, n, now := &ent.result, ent.node, &ent.tracker.Now
	n.cpu.Observe(r.Time, now[signals.CPU]/now[signals.CPUCapacity])
	n.memory.Observe(r.Time, now[signals.Memory]/now[signals.MemoryLimit])
	r.Pressures = r.Pressures[:0]
	if n.cpu.Known {
		r.Pressures = append(r.Pressures, Pressure{"cpu", n.cpu.Over})
	}
	if n.memory.Known {
		r.Pressures = append(r.Pressures, Pressure{"memory", n.memory.Over})
	}
	e.nodes[r.Entity.Name] = n
}

// overutilized reports whether any resource of the named node is.
func (e *Engine) overutilized(name string) bool {
	n := e.nodes[name]
	return n != nil && (n.cpu.Over || n.memory.Over)
}

func (e *Engine) forgetNode(id sample.Entity) {
	if id.Kind == sample.Node {
		delete(e.nodes, id.Name)
	}
}
