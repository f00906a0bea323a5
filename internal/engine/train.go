package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// training makes a group's next model, and stores it with the memory behind it.
type training struct {
	*Task
	saving
	incumbent *detectors.Model  // which the new one must not be far worse than
	replaces  *modelstore.Model // in use when the training was queued
	needless  bool              // another has been loaded since
}

func (e *Engine) trainTask(g *group) *Task {
	t := &training{Task: g.task(Train, &g.busy), saving: saving{e: e, g: g}, replaces: g.model}
	t.Task.prepare, t.Task.run, t.Task.finish = t.prepare, t.run, t.finish
	return t.Task
}

func (t *training) prepare() {
	g := t.g
	if t.needless = g.model != t.replaces; t.needless {
		return
	}
	// A new normal, a new step or an age of refusals rightly changes everything.
	if m := g.model; m != nil && !g.adopted && g.step <= 2*m.Step && g.step >= m.Step/2 && g.latest.Sub(m.To).Seconds() < week {
		t.incumbent = m.Detectors
	}
	t.takeMemory()
	t.known, g.attempted, g.outdated, g.adopted = g.stored, g.latest, false, false
}

func (t *training) run(ctx context.Context) error {
	if t.needless || (t.e.store != nil && !t.e.trusting && t.modelWasReplaced(ctx)) {
		return nil
	}
	model, err := train(ctx, t.g, t.memory(), t.e.settings.Preset)
	if err == nil {
		err = model.Detectors.CanReplace(t.incumbent)
	}
	if err == nil {
		t.Model, t.model = model, model
	}
	if t.e.store == nil || (err != nil && t.incumbent == nil) {
		return err
	}
	return errors.Join(err, t.writeLearned(ctx))
}

func (t *training) finish() {
	if t.Model != nil {
		t.g.install(t.Model)
		t.g.unsaved = t.e.store != nil
	}
	t.saving.finish()
	t.g.unusable = errors.Is(t.Err, detectors.ErrTooLittleData)
}

func train(ctx context.Context, g *group, snapshot *modelstore.Memory, preset Preset) (*modelstore.Model, error) {
	if rows := len(snapshot.Episodes) * episodeRows; rows < FewestSamples {
		return nil, fmt.Errorf("%w: %d, where at least %d are needed", detectors.ErrTooLittleData, rows, FewestSamples)
	}
	healthy, step := table(snapshot)
	const seed = 1 // the same data always gives the same model
	trained, err := detectors.Train(ctx, g.schema.Data(healthy), preset.detectors(), seed)
	if err != nil {
		return nil, err
	}
	return &modelstore.Model{
		Key: snapshot.Key, Detectors: trained, Samples: healthy.Rows.Rows,
		Step: max(time.Duration(step*float64(time.Second)).Round(time.Millisecond), time.Millisecond),
		From: fromSeconds(slices.Min(healthy.Times)), To: fromSeconds(slices.Max(healthy.Times)),
	}, nil
}
