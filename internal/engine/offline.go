package engine

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Replay takes in a recorded batch, with the data as the clock and all tasks
// run inline, so that the results are the same every time. It calls each as
// Observe does, and done after every task; an error from done stops it.
func (e *Engine) Replay(ctx context.Context, batch sample.Batch, each func(*Result), done func(*Task) error) error {
	// A newcomer's stored model is loaded before its first sample.
	for i := range batch.Samples {
		e.group(batch.Samples[i].Entity.Group)
	}
	if err := e.runTasks(ctx, done); err != nil {
		return err
	}
	e.Observe(batch, dataTime(batch), each)
	return e.runTasks(ctx, done)
}

// runTasks uses every core for training, and finishes the tasks in their order.
func (e *Engine) runTasks(ctx context.Context, done func(*Task) error) error {
	for e.Waiting() > 0 {
		// Heavy tasks come last, and none depends on another.
		tasks := []*Task{e.NextTask()}
		var running sync.WaitGroup
		for tasks[0].Work.Heavy() && len(tasks) < runtime.GOMAXPROCS(0) && e.Waiting() > 0 {
			t := e.NextTask()
			tasks = append(tasks, t)
			running.Go(func() { t.Run(ctx) })
		}
		tasks[0].Run(ctx)
		running.Wait()
		for _, t := range tasks {
			e.Finish(t)
			if err := done(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// Trainer makes models from data that the user vouches for. Unlike an Engine
// it learns everything, starts from nothing, and trains once, at the end.
type Trainer struct{ engine *Engine }

// NewTrainer returns a trainer that saves to store, which may be nil.
func NewTrainer(settings Settings, store *modelstore.Store) Trainer {
	e := New(settings, store)
	e.trusting = true
	return Trainer{e}
}

// Observe takes in healthy samples.
func (t Trainer) Observe(batch sample.Batch) { t.engine.Observe(batch, dataTime(batch), nil) }

// Train trains every group that it has seen and calls done after each. An
// error from done stops it.
func (t Trainer) Train(ctx context.Context, done func(*Task) error) error {
	for g := range t.engine.groups() {
		t.engine.queue.push(t.engine.trainTask(g))
	}
	return t.engine.runTasks(ctx, done)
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
