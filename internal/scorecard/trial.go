package scorecard

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
)

// Trial feeds one workload's samples to a new pipeline of each method.
type Trial struct {
	// Watch, unless nil, is called with each result of the first method.
	Watch func(*result.Entity)

	pipelines []*pipeline.Pipeline
	logs      []Log
}

// Observe takes in the next batch.
func (t *Trial) Observe(ctx context.Context, batch sample.Batch) error {
	for i, p := range t.pipelines {
		each := func(r *result.Entity) {
			if t.logs[i].Add(r); i == 0 && t.Watch != nil {
				t.Watch(r)
			}
		}
		if _, err := p.Replay(ctx, batch, each, (*task.Task).Failure); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Run tries the methods on so many workloads, one on each core, and returns a
// card for each method. play feeds a trial the i-th workload, and returns its labels.
func Run(ctx context.Context, methods []Method, settings config.Pipeline, workloads int, play func(ctx context.Context, i int, t *Trial) (*Labels, error)) ([]*Card, error) {
	judged := make([][]*Card, workloads)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range workloads {
		group.Go(func() error {
			t := &Trial{logs: make([]Log, len(methods))}
			for _, m := range methods {
				t.pipelines = append(t.pipelines, m.New(settings))
			}
			labels, err := play(ctx, i, t)
			for m := 0; err == nil && m < len(methods); m++ {
				judged[i] = append(judged[i], t.logs[m].Judge(labels))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	totals := make([]*Card, len(methods))
	for m := range totals {
		totals[m] = &Card{}
		for _, cards := range judged {
			totals[m].Add(cards[m])
		}
	}
	return totals, nil
}
