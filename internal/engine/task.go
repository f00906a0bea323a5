package engine

import (
	"context"
	"fmt"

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

// Task is slow work. Run it, then hand it to Finish.
type Task struct {
	Work  Work
	Group sample.Group // whom it is for
	// After Run: the model that was loaded or trained, if any, and what went
	// wrong. A model that could not be saved comes with an error.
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
	t.Err = t.run(ctx)
}

// taskQueue puts loading first: it is quick, and entities wait on it.
type taskQueue struct{ loads, others []*Task }

func (q *taskQueue) push(t *Task) {
	*t.busy = true
	if t.Work == Load {
		q.loads = append(q.loads, t)
	} else {
		q.others = append(q.others, t)
	}
}

func (q *taskQueue) pop() *Task {
	for _, tasks := range []*[]*Task{&q.loads, &q.others} {
		if len(*tasks) > 0 {
			t := (*tasks)[0]
			(*tasks)[0], *tasks = nil, (*tasks)[1:]
			return t
		}
	}
	return nil
}

// Waiting is how many tasks are queued.
func (e *Engine) Waiting() int { return len(e.queue.loads) + len(e.queue.others) }

// NextTask returns the most urgent task, or nil.
func (e *Engine) NextTask() *Task {
	t := e.queue.pop()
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

// Checkpoint replaces the queued tasks by the saving of all that has changed,
// as before a shutdown. An owner whose load is dropped stays busy, so that
// nothing overwrites what it has not read.
func (e *Engine) Checkpoint() {
	for _, t := range e.queue.others {
		*t.busy = false
	}
	e.queue = taskQueue{}
	if e.store == nil {
		return
	}
	for g := range e.groups() {
		if g.lasting && !g.busy && g.memory.last > seconds(g.saved) {
			e.queue.push(e.saveTask(g))
		}
	}
}
