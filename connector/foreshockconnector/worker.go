package foreshockconnector

import (
	"context"
	"errors"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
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
		var (
			owner *engine.Engine // which a reset may replace meanwhile
			task  *engine.Task
		)
		_ = f.locked(func(now time.Time) {
			if owner = f.engine; now.Before(restUntil) {
				task = owner.NextLightTask()
			} else {
				task = owner.NextTask()
			}
		})
		if task == nil {
			break
		}

		began := time.Now()
		task.Run(ctx)
		took := time.Since(began)
		_ = f.locked(func(time.Time) { owner.Finish(task) })
		if task.Work.Heavy() {
			restUntil = began.Add(time.Duration(float64(took) / f.config.Engine.Learning.CPUBudget))
		}
		if !errors.Is(task.Err, context.Canceled) {
			f.telemetry.recordTask(ctx, task, took)
			f.report(task)
		}
	}
	return restUntil
}
