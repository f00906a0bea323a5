package pipeline

import (
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/topology"
)

// Snapshot returns everything that is current at now. It changes nothing.
func (p *Pipeline) Snapshot(now time.Time) result.Snapshot {
	s := result.Snapshot{Time: now, Entities: p.engine.Results(now)}
	for id := range p.workloads {
		if r, ok := p.workloadResult(id, now); ok {
			s.Workloads = append(s.Workloads, r)
		}
	}
	return s
}

// workloadResult is false once the workload is silent and its advice has expired.
func (p *Pipeline) workloadResult(id topology.Workload, now time.Time) (_ result.Workload, ok bool) {
	activity, ofAll, ofActive := engine.Silent, 1.0, 1.0 // the least progress among its groups
	for _, g := range p.engine.GroupsOf(id) {
		progress := p.groups[g].learner.Progress()
		ofAll = min(ofAll, progress)
		if a := p.engine.Activity(g, now); a != engine.Silent {
			activity, ofActive = max(activity, a), min(ofActive, progress)
		}
	}
	advice, advised := p.workloads[id].advice.AdviceAt(now, activity == engine.Live)
	if activity == engine.Silent {
		return result.Workload{ID: id, Progress: ofAll, Advice: advice}, advised
	}
	// A group that has gone, such as a sidecar that was removed, holds nothing up.
	return result.Workload{ID: id, Progress: ofActive, Advice: advice}, true
}
