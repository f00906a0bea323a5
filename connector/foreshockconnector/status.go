package foreshockconnector

import (
	"errors"
	"maps"
	"time"

	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/sample"
)

// troubles holds when each kind of work last failed for a group, until it succeeds.
type troubles struct {
	failed map[trouble]time.Time
	swept  time.Time
}

type trouble struct {
	group sample.Group
	work  engine.Work
}

// failed passes over having nothing to learn from, which shows in the
// entities' state and is no fault of ours.
func failed(task *engine.Task) bool {
	return task.Err != nil && !errors.Is(task.Err, detectors.ErrTooLittleData)
}

// note takes in a task's outcome, and reports whether that is a new trouble.
func (t *troubles) note(task *engine.Task, now time.Time) bool {
	// Work that fails is tried again well within this, unless its group is gone.
	const patience = 2 * time.Hour
	if now.Sub(t.swept) > time.Minute {
		maps.DeleteFunc(t.failed, func(_ trouble, at time.Time) bool { return now.Sub(at) > patience })
		t.swept = now
	}

	key := trouble{task.Group, task.Work}
	if failed(task) {
		_, known := t.failed[key]
		t.failed[key] = now
		return !known
	}
	delete(t.failed, key)
	if task.Model != nil { // the store has a model again, whatever became of the last training
		delete(t.failed, trouble{task.Group, engine.Train})
	}
	return false
}

var modelNews = map[engine.Work]string{engine.Load: "Loaded a model", engine.Train: "Trained a model", engine.Save: "Saved a model after all"}

// report logs a task's outcome, and keeps the component's status in error for
// as long as any group has trouble.
func (f *foreshock) report(task *engine.Task) {
	subject := []zap.Field{zap.String("kind", string(task.Group.Kind)), zap.Stringer("workload", task.Group.Workload)}
	if m := task.Model; m != nil {
		f.settings.Logger.Info(modelNews[task.Work], append(subject, zap.Int("samples", m.Samples), zap.Duration("step", m.Step), zap.Time("until", m.To))...)
	}

	troubled := len(f.troubles.failed) > 0
	if f.troubles.note(task, time.Now()) {
		f.settings.Logger.Warn("Work on a model failed; scoring goes on with what is in memory",
			append(subject, zap.String("work", string(task.Work)), zap.Error(task.Err))...)
		componentstatus.ReportStatus(f.host, componentstatus.NewRecoverableErrorEvent(task.Err))
	} else if troubled && len(f.troubles.failed) == 0 {
		componentstatus.ReportStatus(f.host, componentstatus.NewEvent(componentstatus.StatusOK))
	}
}
