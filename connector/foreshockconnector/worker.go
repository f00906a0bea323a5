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

// workLoop runs one task at a time, so training never takes more than a core.
func (f *foreshock) workLoop(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
			f.work(ctx)
		}
	}
}

// work runs tasks until none is left.
func (f *foreshock) work(ctx context.Context) {
	for ctx.Err() == nil {
		f.mu.Lock()
		task := f.engine.NextTask()
		f.mu.Unlock()
		if task == nil {
			return
		}

		began := time.Now()
		task.Run(ctx)
		f.mu.Lock()
		f.engine.Finish(task)
		f.mu.Unlock()
		if !errors.Is(task.Err, context.Canceled) {
			f.telemetry.recordTask(ctx, task, time.Since(began))
			f.report(task)
		}
	}
}

// troubles is the groups whose latest task failed.
type troubles map[sample.Group]bool

// report logs a task's outcome, and keeps the component's status in error for
// as long as any group has trouble.
func (f *foreshock) report(task *engine.Task) {
	g := task.Group
	log := f.settings.Logger.With(zap.String("kind", string(g.Kind)), zap.Stringer("workload", g.Workload))
	if m := task.Model; m != nil {
		message := "Trained a model"
		if task.Work == engine.Load {
			message = "Loaded a model"
		}
		log.Info(message, zap.Int("samples", m.Samples), zap.Duration("step", m.Step), zap.Time("until", m.To))
	}

	// Having nothing to learn from shows in the entities' state, and is no fault of ours.
	if task.Err != nil && !errors.Is(task.Err, detectors.ErrTooLittleData) {
		log.Warn("Work on a model failed; scoring goes on with what is in memory", zap.String("work", string(task.Work)), zap.Error(task.Err))
		f.troubles[g] = true
		componentstatus.ReportStatus(f.host, componentstatus.NewRecoverableErrorEvent(task.Err))
	} else if f.troubles[g] {
		if delete(f.troubles, g); len(f.troubles) == 0 {
			componentstatus.ReportStatus(f.host, componentstatus.NewEvent(componentstatus.StatusOK))
		}
	}
}
