package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/foreshock/foreshock/detectors"
	modelstore "github.com/foreshock/foreshock/model-store"
)

func (g *group) task(work Work) *Task { return &Task{Work: work, Group: g.id, busy: &g.busy} }

// loadTask reads the group's model. The first time, or if someone else has
// replaced that model, it also reads what goes with it.
func (e *Engine) loadTask(g *group, first bool) *Task {
	t, key, known := g.task(Load), g.key(), g.stored
	var (
		memory *modelstore.Memory
		state  *modelstore.State
	)
	t.run = func(ctx context.Context) error {
		var errs [3]error
		if g.rolledBack {
			t.Model, errs[0] = e.store.LoadPreviousModel(ctx, key)
		}
		if t.Model == nil && errs[0] == nil {
			t.Model, errs[0] = e.store.LoadModel(ctx, key)
		}
		if t.Model.Same(known) {
			t.Model = nil
		}
		if (first || t.Model != nil) && !g.frozen {
			memory, errs[1] = e.store.LoadMemory(ctx, key)
		}
		if first && e.live {
			state, errs[2] = e.store.LoadState(ctx, key)
		}
		return errors.Join(errs[:]...)
	}
	t.finish = func() {
		if t.Model != nil {
			if g.stored = t.Model; PresetOf(t.Model) == e.settings.Preset {
				g.install(t.Model)
				g.attempted = t.Model.To
			}
		}
		if memory != nil && memory.Published == (e.settings.Preset == Published) {
			if !first {
				g.memory.remove(func(modelstore.Episode) bool { return true })
			}
			g.recall(memory)
		}
		if state != nil {
			g.recallState(state)
		}
	}
	return t
}

// saveTask writes the state of the group's entities. Its memory is otherwise
// saved with each model, and may be saved here too.
func (e *Engine) saveTask(g *group, withMemory bool) *Task {
	t := g.task(Save)
	var (
		memory *modelstore.Memory
		state  *modelstore.State
	)
	t.prepare = func() {
		if withMemory && !g.frozen && g.memory.last > seconds(g.saved) {
			memory = e.snapshot(g)
		}
		if g.checkpointed, g.urgent = g.latest, false; e.live {
			state = g.state()
		}
	}
	t.run = func(ctx context.Context) error {
		var errs [2]error
		if memory != nil {
			errs[0] = e.store.SaveMemory(ctx, memory)
		}
		if state != nil {
			errs[1] = e.store.SaveState(ctx, state)
		}
		// Frozen models may well be mounted read-only.
		if g.frozen && (errors.Is(errs[1], fs.ErrPermission) || errors.Is(errs[1], syscall.EROFS)) {
			return nil
		}
		return errors.Join(errs[:]...)
	}
	return t
}

func (e *Engine) trainTask(g *group) *Task {
	t, known := g.task(Train), g.stored
	var (
		snapshot  *modelstore.Memory
		incumbent *detectors.Model
		saved     bool
	)
	t.prepare = func() {
		// A new normal, a new step or an age of refusals rightly changes everything.
		if m := g.model; m != nil && !g.adopted && g.step <= 2*m.Step && g.step >= m.Step/2 && g.latest.Sub(m.To).Seconds() < week {
			incumbent = m.Detectors
		}
		snapshot, g.attempted, g.outdated, g.adopted = e.snapshot(g), g.latest, false, false
	}
	t.run = func(ctx context.Context) (err error) {
		if e.store != nil && !e.trusting {
			if current, err := e.store.LoadModel(ctx, g.key()); err == nil && current != nil && !current.Same(known) {
				return nil // someone else's model, which the next poll will load
			}
		}
		if t.Model, err = train(ctx, g, snapshot, e.settings.Preset); err == nil {
			if err = t.Model.Detectors.CanReplace(incumbent); err != nil {
				t.Model = nil
			}
		}
		if e.store == nil || (t.Model == nil && incumbent == nil) {
			return err
		}
		if t.Model != nil {
			err = e.store.SaveModel(ctx, t.Model)
			saved = err == nil
		}
		return errors.Join(err, e.store.SaveMemory(ctx, snapshot))
	}
	t.finish = func() {
		if t.Model != nil {
			g.install(t.Model)
		}
		if saved {
			g.stored = t.Model
		}
		g.unusable = errors.Is(t.Err, detectors.ErrTooLittleData)
	}
	return t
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

// snapshot returns the group's memory as it is now, for saving.
func (e *Engine) snapshot(g *group) *modelstore.Memory {
	g.saved = fromSeconds(g.memory.last)
	return &modelstore.Memory{
		Key: g.key(), Published: e.settings.Preset == Published,
		Names: g.schema.Names(), Episodes: slices.Clone(g.memory.episodes),
	}
}

// recall adds stored episodes to memory, under the schema's own columns.
func (g *group) recall(stored *modelstore.Memory) {
	for _, e := range stored.Episodes {
		fits := true
		for j, column := range e.Columns {
			place := g.schema.Column(stored.Names[column])
			e.Columns[j], fits = uint16(place), fits && place >= 0
		}
		if fits {
			g.memory.add(e)
		}
	}
	g.lasting, g.saved = true, fromSeconds(g.memory.last)
}
