package learning

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/engine"
)

// Training makes a group's next model. Its methods are the steps of a task.
type Training struct {
	learner  *Learner
	replaces *Model // in use when the training was queued

	set       *SetCopy           // nil if another model has come into use since
	incumbent detectors.Detector // which the new one must not be far worse than; may be nil
	trained   *Model
}

// BeginTraining returns a training, to be queued. No other is due until it ends.
func (l *Learner) BeginTraining() *Training {
	l.training = true
	return &Training{learner: l, replaces: l.model}
}

// Prepare copies the training set.
func (t *Training) Prepare() {
	l := t.learner
	if l.model != t.replaces {
		return
	}
	// After a new normal, a new step or a week of refused models, any change is right.
	if m := l.model; m != nil && !l.hasNewNormal && !l.stepHasChanged() && l.group.Latest.Sub(m.To).Seconds() < week {
		t.incumbent = m.Detector
	}
	t.set = l.Set.Copy()
	l.attempted, l.modelOutdated, l.hasNewNormal = l.group.Latest, false, false
}

// Run trains. The learner may be in use meanwhile.
func (t *Training) Run(ctx context.Context) error {
	if t.set == nil {
		return nil
	}
	if rows := len(t.set.episodes) * engine.WindowRows; rows < config.FewestSamples {
		return fmt.Errorf("%w: %d, where at least %d are needed", detectors.ErrTooLittleData, rows, config.FewestSamples)
	}
	g := t.learner.group
	healthy, step := t.set.table()
	detector, err := t.learner.preset.Train(ctx, g.Schema.Data(healthy))
	if err != nil {
		return err
	}
	if err := detector.CanReplace(t.incumbent); err != nil {
		return err
	}
	t.trained = &Model{
		Group: g.ID, Detector: detector, Samples: healthy.Rows.Rows,
		Step: max(time.Duration(step*float64(time.Second)).Round(time.Millisecond), time.Millisecond),
		From: timeOf(slices.Min(healthy.Times)), To: timeOf(slices.Max(healthy.Times)),
	}
	return nil
}

// Finish puts the new model to use, if there is one.
func (t *Training) Finish(err error) {
	l := t.learner
	l.training = false
	if t.trained != nil {
		l.install(t.trained)
	}
	l.group.SetNoFeatures(errors.Is(err, detectors.ErrTooLittleData))
}

// Model returns the new model, or nil if there is none.
func (t *Training) Model() *Model { return t.trained }

// Cancel gives the training up before Prepare.
func (t *Training) Cancel() { t.learner.training = false }

// timeOf undoes engine.Seconds.
func timeOf(seconds float64) time.Time {
	return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
}
