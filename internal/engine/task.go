package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/sample"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Work is a kind of task.
type Work string

// The kinds of task.
const (
	Load  Work = "load"
	Train Work = "train" // and save
	Save  Work = "save"
)

// Task is slow work for one group. Run it, then hand it to Finish.
type Task struct {
	Work  Work
	Group sample.Group
	// After Run: the model that was loaded or trained, if any, and what went
	// wrong. A model that could not be saved comes with an error.
	Model *modelstore.Model
	Err   error

	group  *group
	memory *modelstore.Memory // loaded, or to be trained on and saved
	run    func(context.Context, *Task) error
}

// Run does the work. It touches nothing of the engine, which may be in use meanwhile.
func (t *Task) Run(ctx context.Context) {
	defer func() {
		// The host is someone's telemetry pipeline, which one odd workload must not end.
		if problem := recover(); problem != nil {
			t.Model, t.Err = nil, fmt.Errorf("panic: %v", problem)
		}
	}()
	t.Err = t.run(ctx, t)
}

// taskQueue puts loading first: it is quick, and entities wait on it.
type taskQueue struct{ loads, others []*Task }

func (q *taskQueue) push(t *Task) {
	t.Group, t.group.busy = t.group.id, true
	if t.Work == Load {
		q.loads = append(q.loads, t)
	} else {
		q.others = append(q.others, t)
	}
}

func (q *taskQueue) pop() *Task {
	for _, tasks := range []*[]*Task{&q.loads, &q.others} {
		if len(*tasks) > 0 {
			t := (*tasks)[0]
			(*tasks)[0], *tasks = nil, (*tasks)[1:]
			return t
		}
	}
	return nil
}

// Waiting is how many tasks are queued.
func (e *Engine) Waiting() int { return len(e.queue.loads) + len(e.queue.others) }

// NextTask returns the most urgent task, or nil.
func (e *Engine) NextTask() *Task {
	t := e.queue.pop()
	if t == nil || t.Work == Load {
		return t
	}
	g := t.group
	t.memory = &modelstore.Memory{
		Key: g.key(), Published: e.settings.Preset == Published,
		Names: g.schema.Names(), Episodes: slices.Clone(g.memory.episodes),
	}
	g.saved = fromSeconds(g.memory.last)
	if t.Work == Train {
		g.attempted, g.outdated = g.latest, false
	}
	return t
}

// Finish puts the outcome of a task to use.
func (e *Engine) Finish(t *Task) {
	g, published := t.group, e.settings.Preset == Published
	g.busy = false
	if t.Model != nil && PresetOf(t.Model) == e.settings.Preset {
		g.install(t.Model)
		if t.Work == Load {
			g.attempted = t.Model.To
		}
	}
	if t.Work == Load && t.memory != nil && t.memory.Published == published {
		g.recall(t.memory)
	}
	if t.Work == Train {
		g.unusable = errors.Is(t.Err, detectors.ErrTooLittleData)
	}
}

func (e *Engine) loadTask(g *group) *Task {
	key, store, frozen := g.key(), e.store, e.settings.Learning.Frozen
	return &Task{Work: Load, group: g, run: func(ctx context.Context, t *Task) error {
		var modelErr, memoryErr error
		t.Model, modelErr = store.LoadModel(ctx, key)
		if !frozen {
			t.memory, memoryErr = store.LoadMemory(ctx, key)
		}
		return errors.Join(modelErr, memoryErr)
	}}
}

func (e *Engine) saveTask(g *group) *Task {
	store := e.store
	return &Task{Work: Save, group: g, run: func(ctx context.Context, t *Task) error {
		return store.SaveMemory(ctx, t.memory)
	}}
}

func (e *Engine) trainTask(g *group) *Task {
	schema, store, settings := g.schema, e.store, e.settings.Preset.detectors()
	return &Task{Work: Train, group: g, run: func(ctx context.Context, t *Task) error {
		if len(t.memory.Episodes)*episodeRows < FewestSamples {
			return fmt.Errorf("%w: %d, where at least %d are needed", detectors.ErrTooLittleData, len(t.memory.Episodes)*episodeRows, FewestSamples)
		}
		healthy, step := table(t.memory)
		const seed = 1 // the same data always gives the same model
		trained, err := detectors.Train(ctx, schema.Data(healthy), settings, seed)
		if err != nil {
			return err
		}
		t.Model = &modelstore.Model{
			Key: t.memory.Key, Detectors: trained, Samples: healthy.Rows.Rows,
			Step: max(time.Duration(step*float64(time.Second)).Round(time.Millisecond), time.Millisecond),
			From: fromSeconds(slices.Min(healthy.Times)), To: fromSeconds(slices.Max(healthy.Times)),
		}
		if store == nil {
			return nil
		}
		return errors.Join(store.SaveModel(ctx, t.Model), store.SaveMemory(ctx, t.memory))
	}}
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

// Checkpoint queues the saving of every memory that has grown since it was
// last saved, as before a shutdown. Queued training is dropped for its sake.
func (e *Engine) Checkpoint() {
	for _, t := range e.queue.others {
		t.group.busy = false
	}
	e.queue = taskQueue{}
	for g := range e.groups() {
		if e.store != nil && g.lasting && !g.busy && g.memory.last > seconds(g.saved) {
			e.queue.push(e.saveTask(g))
		}
	}
}
