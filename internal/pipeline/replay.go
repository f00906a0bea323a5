package pipeline

import (
	"cmp"
	"context"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/persist"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// NewReplay returns a pipeline for recorded data. It reads its models from
// store, which may be nil, and writes nothing.
func NewReplay(cfg config.Pipeline, store *modelstore.Store) *Pipeline {
	p := New(cfg, store)
	p.persist.Access = persist.Replay
	return p
}

// Replay is Observe with the data as the clock and all tasks run inline, so that
// the results are the same every time. It calls done after every task, and an
// error from done stops it.
func (p *Pipeline) Replay(ctx context.Context, batch sample.Batch, each func(*result.Entity), done func(*task.Task) error) ([]result.Event, error) {
	// A newcomer's stored model is loaded before its first sample.
	for i := range batch.Samples {
		p.group(p.engine.Group(batch.Samples[i].Entity.Group))
	}
	if err := p.Tasks.Drain(ctx, done); err != nil {
		return nil, err
	}
	events := p.Observe(batch, dataTime(batch), each)
	return events, p.Tasks.Drain(ctx, done)
}

// Use gives a group its model, if it has none. Call it before each of the group's
// samples, since a silent group may be forgotten. As in a store, a model that was
// trained without a cluster serves any.
func (p *Pipeline) Use(models Models, id topology.Group) {
	anyCluster := id
	anyCluster.Workload = id.Workload.WithoutCluster()
	learner := p.group(p.engine.Group(id)).learner
	if m := cmp.Or(models[id], models[anyCluster]); m != nil && learner.Model() == nil {
		learner.UseStored(m)
	}
}

// dataTime is the time of a batch's newest content, which is the clock offline.
func dataTime(batch sample.Batch) (latest time.Time) {
	for i := range batch.Samples {
		if t := batch.Samples[i].Time; t.After(latest) {
			latest = t
		}
	}
	for _, scale := range batch.Scales {
		if scale.Time.After(latest) {
			latest = scale.Time
		}
	}
	return latest
}
