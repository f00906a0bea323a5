package pipeline

import (
	"maps"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/topology"
)

// Maintain does what no sample prompts: it looks for models that others have
// stored, and saves groups that have fallen silent. Call it every few seconds.
func (p *Pipeline) Maintain(now time.Time) {
	// A large fleet looks less often, or there would be time for nothing else.
	pollEvery := max(20*time.Second, time.Duration(len(p.workloads))*50*time.Millisecond)
	for observed, g := range p.groups {
		if p.engine.Activity(observed, now) == engine.Silent {
			g.files.SaveFinal()
		}
		g.files.Poll(now, pollEvery)
	}
}

// Flush replaces all queued tasks by the saving of what has changed, as before a shutdown.
func (p *Pipeline) Flush() {
	p.Tasks.Clear()
	for observed := range p.engine.Groups() {
		p.groups[observed].files.Flush()
	}
	for _, w := range p.workloads {
		w.demand.Flush()
	}
}

// sweep forgets what has long been silent, and returns the warnings that end with it.
func (p *Pipeline) sweep(now time.Time) []result.Event {
	ended, swept := p.engine.Sweep(now, p.release)
	if swept {
		maps.DeleteFunc(p.workloads, func(id topology.Workload, w *workload) bool {
			return len(p.engine.GroupsOf(id)) == 0 && !w.advice.MustKeep(now) && !w.demand.HasTask()
		})
	}
	return ended
}

// release forgets a silent group, unless a task is out for it or it could not be loaded again.
func (p *Pipeline) release(observed *engine.Group) bool {
	g := p.groups[observed]
	if g.learner.IsTraining() || g.files.HasTask() || (p.persist.Store == nil && observed.IsService) {
		return false
	}
	delete(p.groups, observed)
	return true
}
