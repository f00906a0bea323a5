package foreshockconnector

import (
	"errors"
	"maps"
	"time"

	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/topology"
)

// troubles holds when each kind of work last failed for a group, until it succeeds.
type troubles struct {
	failed map[trouble]time.Time
	swept  time.Time
}

type trouble struct {
	group topology.Group
	work  task.Work
}

// failed passes over having nothing to learn from, which shows in the
// entities' state and is no fault of ours.
func failed(done *task.Task) bool {
	return done.Err != nil && !errors.Is(done.Err, detectors.ErrTooLittleData)
}

// note takes in a task's outcome, and reports whether that is a new trouble.
func (t *troubles) note(done *task.Task, now time.Time) bool {
	// Work that fails is tried again well within this, unless its group is gone.
	const patience = 2 * time.Hour
	if now.Sub(t.swept) > time.Minute {
		maps.DeleteFunc(t.failed, func(_ trouble, at time.Time) bool { return now.Sub(at) > patience })
		t.swept = now
	}

	key := trouble{done.Group, done.Work}
	if failed(done) {
		_, known := t.failed[key]
		t.failed[key] = now
		return !known
	}
	delete(t.failed, key)
	if done.Model != nil { // there is a model again, whatever became of the last training
		delete(t.failed, trouble{done.Group, task.Train})
	}
	return false
}

var modelNews = map[task.Work]string{task.Load: "Loaded a model", task.Train: "Trained a model"}

// report logs a task's outcome, and keeps the component's status in error for
// as long as any group has trouble.
func (f *foreshock) report(done *task.Task) {
	subject := []zap.Field{zap.String("kind", string(done.Group.Kind)), zap.Stringer("workload", done.Group.Workload)}
	if m := done.Model; m != nil {
		f.settings.Logger.Info(modelNews[done.Work], append(subject, zap.Int("samples", m.Samples), zap.Duration("step", m.Step), zap.Time("until", m.To))...)
	}

	troubled := len(f.troubles.failed) > 0
	if f.troubles.note(done, time.Now()) {
		f.settings.Logger.Warn("Work on a model failed; scoring goes on with what is in memory",
			append(subject, zap.String("work", string(done.Work)), zap.Error(done.Err))...)
		componentstatus.ReportStatus(f.host, componentstatus.NewRecoverableErrorEvent(done.Err))
	} else if troubled && len(f.troubles.failed) == 0 {
		f.settings.Logger.Info("Work on models succeeds again")
		componentstatus.ReportStatus(f.host, componentstatus.NewEvent(componentstatus.StatusOK))
	}
}
