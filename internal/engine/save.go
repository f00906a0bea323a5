package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"syscall"
	"time"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// saving writes whichever of a group's model, memory and state it is given.
type saving struct {
	e     *Engine
	g     *group
	known *modelstore.Model // what the store is thought to hold

	model     *modelstore.Model
	memory    func() *modelstore.Memory // unpacks a snapshot, which need not hold up the engine
	memoryEnd float64
	unread    bool
	state     *modelstore.State

	wroteModel, wroteMemory bool
}

// saveTask writes the state of the group's entities, and a model that could
// not be written before. Memory goes with each model, and may be saved here too.
func (e *Engine) saveTask(g *group, withMemory bool) *Task {
	t, s := g.task(Save, &g.syncing), &saving{e: e, g: g}
	t.prepare, t.run = func() { s.prepare(withMemory) }, s.run
	t.finish = func() {
		if s.finish(); s.wroteModel {
			t.Model = s.model
		}
	}
	return t
}

func (s *saving) prepare(withMemory bool) {
	g := s.g
	if g.behind {
		return
	}
	if g.unsaved {
		s.model, s.known = g.model, g.stored
	}
	if (withMemory || g.unsaved) && !g.frozen && g.memory.last != g.saved {
		s.takeMemory()
	}
	if g.checkpointed, g.urgent = g.latest, false; s.e.live {
		s.state = g.state()
	}
}

func (s *saving) takeMemory() {
	g := s.g
	s.memoryEnd, s.unread = g.memory.last, g.unread
	snapshot := &modelstore.Memory{Key: g.key(), Published: s.e.settings.Preset == Published, Names: g.schema.Names()}
	episodes := slices.Clone(g.memory.episodes)
	s.memory = sync.OnceValue(func() *modelstore.Memory {
		for i := range episodes {
			snapshot.Episodes = append(snapshot.Episodes, episodes[i].unpack())
		}
		return snapshot
	})
}

func (s *saving) run(ctx context.Context) (err error) {
	if s.state != nil {
		err = excuseReadOnly(s.e.store.SaveState(ctx, s.state), s.g.frozen)
	}
	switch {
	case errors.Is(err, modelstore.ErrSuperseded):
		return err
	case s.model != nil && s.modelWasReplaced(ctx):
		return err
	}
	return errors.Join(err, s.writeLearned(ctx))
}

// modelWasReplaced reports whether someone else has stored a model, which the next poll will load.
func (s *saving) modelWasReplaced(ctx context.Context) bool {
	current, _ := s.e.store.LoadModel(ctx, s.g.key()) // writing will meet the same error
	return current != nil && !current.Same(s.known) && !current.Same(s.model)
}

// writeLearned puts memory first, since whoever finds a new model reads that too.
func (s *saving) writeLearned(ctx context.Context) error {
	var errs [2]error
	if s.memory != nil && !s.unread {
		errs[0] = s.e.store.SaveMemory(ctx, s.memory())
		s.wroteMemory = errs[0] == nil
	}
	if s.model != nil {
		errs[1] = s.e.store.SaveModel(ctx, s.model)
		s.wroteModel = errs[1] == nil
	}
	return errors.Join(errs[:]...)
}

func (s *saving) finish() {
	if s.wroteMemory {
		s.g.saved = s.memoryEnd
	}
	if s.wroteModel {
		s.g.stored, s.g.unsaved = s.model, false
	}
}

// sync queues the reading and writing that cannot wait for a busy group.
func (e *Engine) sync(g *group) {
	switch {
	case !e.live || g.syncing:
	case g.behind && !g.left.IsZero():
		e.queue.push(e.loadTask(g, &g.syncing))
	case g.busy && g.lasting && g.dueForCheckpoint():
		e.queue.push(e.saveTask(g, g.model == nil))
	}
}

// saveSilent stores what a group that has fallen silent knew last, before it is forgotten.
func (e *Engine) saveSilent(g *group) {
	if g.lasting && !g.syncing && !g.behind && !g.parted {
		g.parted = true
		e.queue.push(e.saveTask(g, true))
	}
}

// saveUnmetAdvice keeps the stored count fresh while it is above the present
// one, which is all that a collector without it would hold on to. A count is
// state rather than learning, so it is saved even when that is frozen.
func (e *Engine) saveUnmetAdvice(w *workload, before int) {
	const every = 3 * time.Minute
	count := w.advice.Recommended
	if !e.live || !w.recalled || w.busy || count <= w.advice.Current {
		return
	}
	if lasting := w.lasting || w.latest.Sub(w.first) >= e.settings.Learning.MinSpan; !lasting || (count <= before && w.latest.Sub(w.saved) < every) {
		return
	}
	t := e.saveDemandTask(w)
	save := t.run
	t.run = func(ctx context.Context) error { return excuseReadOnly(save(ctx), e.settings.Learning.Frozen) }
	e.queue.push(t)
}

// excuseReadOnly allows for frozen models, which may well be mounted so.
func excuseReadOnly(err error, frozen bool) error {
	if frozen && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		return nil
	}
	return err
}
