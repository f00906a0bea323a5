package pipeline

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/persist"
	"github.com/foreshock/foreshock/internal/result"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// NewPreview returns a pipeline that reports the present while another is busy
// with history. It writes nothing, and its heavy tasks are not meant to be run.
//
// It keeps to the models that are stored when it first meets a group. Those that
// are trained meanwhile know only the start of the history.
func NewPreview(cfg config.Pipeline, store *modelstore.Store) *Pipeline {
	p := New(cfg, store)
	p.persist.Access = persist.Preview
	return p
}

// SnapshotWith is Snapshot, with a preview's results for whatever p does not report yet.
func (p *Pipeline) SnapshotWith(preview *Pipeline, now time.Time) result.Snapshot {
	s, ahead := p.Snapshot(now), preview.Snapshot(now)
	reported, live, previewed := map[topology.Entity]bool{}, map[topology.Workload]bool{}, map[topology.Workload]bool{}
	for _, e := range s.Entities {
		reported[e.ID], live[e.ID.Workload] = true, true
	}
	for _, e := range ahead.Entities {
		if !reported[e.ID] {
			s.Entities, previewed[e.ID.Workload] = append(s.Entities, e), !live[e.ID.Workload]
		}
	}

	progress := map[topology.Workload]float64{}
	s.Workloads = slices.DeleteFunc(s.Workloads, func(w result.Workload) bool {
		progress[w.ID] = w.Progress
		return previewed[w.ID]
	})
	for _, w := range ahead.Workloads {
		if previewed[w.ID] {
			if w.Progress < 1 { // it has no stored model, and only p is learning one
				w.Progress = progress[w.ID]
			}
			s.Workloads = append(s.Workloads, w)
		}
	}
	return s
}
