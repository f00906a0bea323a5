package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/foreshock/foreshock/internal/sample"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Work is a kind of task.
type Work string

// The kinds of task.
const (
	Load  Work = "load"
	Train Work = "train" // and save
	Save  Work = "save"
)

// Heavy reports whether the work counts against the CPU budget.
func (w Work) Heavy() bool { return w != Load && w != Save }

// Task is slow work. Run it, then hand it to Finish.
type Task struct {
	Work  Work
	Group sample.Group // whom it is for
	// After Run: the model that was loaded, trained or at last saved, if any, and
	// what went wrong. A model that could not be saved comes with an error.
	Model *modelstore.Model
	Err   error

	busy *bool // its owner's flag, which is set from queueing to Finish
	// Only run may be slow, and only the other two, which are optional, may
	// touch the engine.
	prepare func()
	run     func(context.Context) error
	finish  func()
}

// Run does the work. The engine may be in use meanwhile.
func (t *Task) Run(ctx context.Context) {
	defer func() {
		// The host is someone's telemetry pipeline, which one odd workload must not end.
		if problem := recover(); problem != nil {
			t.Model, t.Err = nil, fmt.Errorf("panic: %v", problem)
		}
	}()
	// Later work is stored if the workload is another collector's now, or this is its history.
	if err := t.run(ctx); !errors.Is(err, modelstore.ErrSuperseded) {
		t.Err = err
	}
}

// taskQueue puts loading first, since entities wait on it, and training last.
type taskQueue struct{ loads, saves, trainings []*Task }

func (q *taskQueue) push(t *Task) {
	*t.busy = true
	switch t.Work {
	case Load:
		q.loads = append(q.loads, t)
	case Save:
		q.saves = append(q.saves, t)
	default:
		q.trainings = append(q.trainings, t)
	}
}

func (q *taskQueue) pop(mayTrain bool) *Task {
	for _, tasks := range []*[]*Task{&q.loads, &q.saves, &q.trainings} {
		if len(*tasks) > 0 && (mayTrain || tasks != &q.trainings) {
			t := (*tasks)[0]
			(*tasks)[0], *tasks = nil, (*tasks)[1:]
			return t
		}
	}
	return nil
}

// Waiting is how many tasks are queued.
func (e *Engine) Waiting() int {
	return len(e.queue.loads) + len(e.queue.saves) + len(e.queue.trainings)
}

// NextTask returns the most urgent task, or nil.
func (e *Engine) NextTask() *Task { return prepared(e.queue.pop(true)) }

// NextLightTask is NextTask for one who has no CPU to spare for training.
func (e *Engine) NextLightTask() *Task { return prepared(e.queue.pop(false)) }

func prepared(t *Task) *Task {
	if t != nil && t.prepare != nil {
		t.prepare()
	}
	return t
}

// Finish puts the outcome of a task to use.
func (e *Engine) Finish(t *Task) {
	*t.busy = false
	if t.finish != nil {
		t.finish()
	}
}

// Checkpoint replaces all queued work by the saving of what has changed, as
// before a shutdown.
func (e *Engine) Checkpoint() {
	for _, t := range slices.Concat(e.queue.loads, e.queue.saves, e.queue.trainings) {
		*t.busy = false
	}
	e.queue = taskQueue{}
	if e.store == nil {
		return
	}
	for g := range e.groups() {
		if g.lasting && !g.syncing && !g.behind {
			e.queue.push(e.saveTask(g, true))
		}
	}
	for _, w := range e.workloads {
		e.checkpointWorkload(w)
	}
}
