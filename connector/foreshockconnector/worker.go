package foreshockconnector

import (
	"context"
	"errors"
	"time"

	"github.com/foreshock/foreshock/internal/task"
)

// workLoop runs one task at a time, and rests between trainings so as to keep
// within the budget.
func (f *foreshock) workLoop(ctx context.Context) {
	var restUntil time.Time
	for {
		restUntil = f.work(ctx, restUntil)
		var rested <-chan time.Time
		if rest := time.Until(restUntil); rest > 0 {
			rested = time.After(rest)
		}
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-rested:
		}
	}
}

// never is a rest without end.
var never = time.Unix(1<<40, 0)

// work runs tasks until none is left, except training before restUntil. It
// returns when the next training may begin.
func (f *foreshock) work(ctx context.Context, restUntil time.Time) time.Time {
	for ctx.Err() == nil {
		var next *task.Task
		_ = f.locked(func(now time.Time) { next = f.nextTask(!now.Before(restUntil)) })
		if next == nil {
			break
		}

		began := time.Now()
		next.Run(ctx)
		took := time.Since(began)
		_ = f.locked(func(time.Time) { next.Finish() })
		if next.Work.Heavy() {
			restUntil = began.Add(time.Duration(float64(took) / f.config.Pipeline.Learning.CPUBudget))
		}
		if !errors.Is(next.Err, context.Canceled) {
			f.recordTask(ctx, next, took)
			f.report(next)
		}
	}
	return restUntil
}
