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

func (g *group) task(work Work) *Task { return &Task{Work: work, Group: g.id, busy: &g.busy} }

func (e *Engine) loadTask(g *group) *Task {
	t, key := g.task(Load), g.key()
	var stored *modelstore.Memory
	t.run = func(ctx context.Context) error {
		var modelErr, memoryErr error
		t.Model, modelErr = e.store.LoadModel(ctx, key)
		if !e.settings.Learning.Frozen {
			stored, memoryErr = e.store.LoadMemory(ctx, key)
		}
		return errors.Join(modelErr, memoryErr)
	}
	t.finish = func() {
		if t.Model != nil && PresetOf(t.Model) == e.settings.Preset {
			g.install(t.Model)
			g.attempted = t.Model.To
		}
		if stored != nil && stored.Published == (e.settings.Preset == Published) {
			g.recall(stored)
		}
	}
	return t
}

func (e *Engine) saveTask(g *group) *Task {
	t := g.task(Save)
	var snapshot *modelstore.Memory
	t.prepare = func() { snapshot = e.snapshot(g) }
	t.run = func(ctx context.Context) error { return e.store.SaveMemory(ctx, snapshot) }
	return t
}

func (e *Engine) trainTask(g *group) *Task {
	t := g.task(Train)
	var snapshot *modelstore.Memory
	t.prepare = func() { snapshot, g.attempted, g.outdated = e.snapshot(g), g.latest, false }
	t.run = func(ctx context.Context) (err error) {
		if t.Model, err = train(ctx, g, snapshot, e.settings.Preset); err != nil || e.store == nil {
			return err
		}
		return errors.Join(e.store.SaveModel(ctx, t.Model), e.store.SaveMemory(ctx, snapshot))
	}
	t.finish = func() {
		if t.Model != nil {
			g.install(t.Model)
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
