package task

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/foreshock/foreshock/topology"
)

// Queue puts loading first, since entities wait on it, and heavy work last. Its
// zero value is empty, and it is not safe for concurrent use.
type Queue struct{ loads, saves, heavy []*Task }

// Add queues a task.
func (q *Queue) Add(work Work, group topology.Group, steps Steps) {
	lane := &q.heavy
	switch work {
	case Load:
		lane = &q.loads
	case Save:
		lane = &q.saves
	}
	*lane = append(*lane, &Task{Work: work, Group: group, steps: steps})
}

// Len is how many tasks are queued.
func (q *Queue) Len() int { return len(q.loads) + len(q.saves) + len(q.heavy) }

// Next returns the most urgent task, or nil.
func (q *Queue) Next() *Task { return take(&q.loads, &q.saves, &q.heavy) }

// NextLight is Next for a caller that has no CPU to spare for heavy work.
func (q *Queue) NextLight() *Task { return take(&q.loads, &q.saves) }

func take(lanes ...*[]*Task) *Task {
	for _, lane := range lanes {
		if len(*lane) > 0 {
			t := (*lane)[0]
			(*lane)[0], *lane = nil, (*lane)[1:]
			t.steps.Prepare()
			return t
		}
	}
	return nil
}

// Clear cancels every queued task.
func (q *Queue) Clear() {
	dropped := slices.Concat(q.loads, q.saves, q.heavy)
	*q = Queue{}
	for _, t := range dropped {
		t.steps.Cancel()
	}
}

// Drain runs tasks until none is left, the heavy ones on every core. It
// finishes them in their order and calls done after each. An error from done stops it.
func (q *Queue) Drain(ctx context.Context, done func(*Task) error) error {
	for q.Len() > 0 {
		// Once a heavy task is next, so are all the rest, and none depends on another.
		tasks := []*Task{q.Next()}
		var running sync.WaitGroup
		for tasks[0].Work.Heavy() && len(tasks) < runtime.GOMAXPROCS(0) && q.Len() > 0 {
			t := q.Next()
			tasks = append(tasks, t)
			running.Go(func() { t.Run(ctx) })
		}
		tasks[0].Run(ctx)
		running.Wait()
		for _, t := range tasks {
			t.Finish()
			if err := done(t); err != nil {
				return err
			}
		}
	}
	return nil
}
