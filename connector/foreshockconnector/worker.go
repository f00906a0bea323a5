package foreshockconnector

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/sample"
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
		if task.Work == engine.Train {
			restUntil = began.Add(time.Duration(float64(took) / f.config.Engine.Learning.CPUBudget))
		}
		if !errors.Is(task.Err, context.Canceled) {
			f.telemetry.recordTask(ctx, task, took)
			f.report(task)
		}
	}
	return restUntil
}

// troubles holds the error of each kind of work that last failed for a group.
type troubles map[trouble]string

type trouble struct {
	group sample.Group
	work  engine.Work
}

// report logs a task's outcome, and keeps the component's status in error for
// as long as any group has trouble.
func (f *foreshock) report(task *engine.Task) {
	subject := []zap.Field{zap.String("kind", string(task.Group.Kind)), zap.Stringer("workload", task.Group.Workload)}
	if m := task.Model; m != nil {
		message := "Trained a model"
		if task.Work == engine.Load {
			message = "Loaded a model"
		}
		f.settings.Logger.Info(message, append(subject, zap.Int("samples", m.Samples), zap.Duration("step", m.Step), zap.Time("until", m.To))...)
	}

	key := trouble{task.Group, task.Work}
	previous, troubled := f.troubles[key]
	// Having nothing to learn from shows in the entities' state, and is no fault of ours.
	switch failed := task.Err != nil && !errors.Is(task.Err, detectors.ErrTooLittleData); {
	case failed && previous != task.Err.Error():
		f.settings.Logger.Warn("Work on a model failed; scoring goes on with what is in memory",
			append(subject, zap.String("work", string(task.Work)), zap.Error(task.Err))...)
		const mostRemembered = 10_000 // groups come and go, and a dead one's trouble never clears
		if len(f.troubles) == mostRemembered {
			clear(f.troubles)
		}
		f.troubles[key] = task.Err.Error()
		componentstatus.ReportStatus(f.host, componentstatus.NewRecoverableErrorEvent(task.Err))
	case !failed && troubled:
		if delete(f.troubles, key); len(f.troubles) == 0 {
			componentstatus.ReportStatus(f.host, componentstatus.NewEvent(componentstatus.StatusOK))
		}
	}
}
