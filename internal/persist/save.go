package persist

import (
	"context"
	"errors"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// groupSave is the task that writes the state of a group's entities, and its
// model and training set where those are due.
type groupSave struct {
	owner *Group

	skip        bool // the group has fallen behind since the task was queued
	justTrained bool

	// What to write. The model and the set are nil unless they are due.
	entities []engine.EntityState
	habits   verdict.Habits
	model    *learning.Model
	set      *learning.SetCopy

	storedModel          *learning.Model // what the store is thought to hold
	wroteModel, wroteSet bool
	habitsMerged         bool
	storedHabits         *verdict.Habits // if they had to be read first
}

// Prepare leaves out the training set, which is large, from routine saves of a
// group that has a model. It goes with each new model instead.
func (s *groupSave) Prepare() {
	p := s.owner
	if s.skip = p.state == interrupted; s.skip {
		return
	}
	s.entities, s.model, s.storedModel = p.group.States(), p.unsavedModel, p.storedModel
	s.habits, s.habitsMerged = p.group.Habits(), p.habitsMerged
	s.justTrained, p.justTrained = p.justTrained, false
	withSet := p.nextSave == atOnce || s.model != nil || p.learner.Model() == nil
	if withSet && p.setMerged && p.learner.Set.Version() != p.savedSetVersion {
		s.set = p.learner.Set.Copy()
	}
	p.savedAt, p.nextSave = p.group.Latest, routine
}

func (s *groupSave) Run(ctx context.Context) error {
	if s.skip {
		return nil
	}
	store, g := s.owner.settings.Store, s.owner.group
	stateErr := s.saveState(ctx)
	// A later state in the store means that another collector has the group now.
	// But the stored state is also later while history is played, and a model that
	// is trained then must be kept. So a model's first write goes ahead regardless.
	hasMoved := errors.Is(stateErr, modelstore.ErrSuperseded) && !s.justTrained
	stateErr = saveError(stateErr, g.Frozen)
	if hasMoved || ((s.model != nil || s.set != nil) && s.modelWasReplaced(ctx)) {
		return stateErr
	}

	// The set goes first, since whoever finds a new model reads that too.
	var setErr, modelErr error
	if s.set != nil {
		setErr = store.SaveTrainingSet(ctx, toStoredSet(g, s.set))
		s.wroteSet = setErr == nil
	}
	if s.model != nil {
		modelErr = store.SaveModel(ctx, toStoredModel(s.model))
		s.wroteModel = modelErr == nil
	}
	return errors.Join(stateErr, setErr, modelErr)
}

func (s *groupSave) saveState(ctx context.Context) error {
	store, id := s.owner.settings.Store, s.owner.group.ID
	if !s.habitsMerged {
		stored, err := store.LoadState(ctx, id)
		if err != nil {
			return err
		}
		if s.habitsMerged = true; stored != nil {
			s.storedHabits = fromStoredHabits(&stored.Habits)
			s.habits.Merge(s.storedHabits)
		}
	}
	return store.SaveState(ctx, toStoredState(id, s.entities, &s.habits))
}

// modelWasReplaced reports whether someone else has stored a model, which the next poll will load.
func (s *groupSave) modelWasReplaced(ctx context.Context) bool {
	stored, _ := s.owner.settings.Store.LoadModel(ctx, s.owner.group.ID) // writing will meet the same error
	found := fromStoredModel(stored)
	return found != nil && !same(found, s.storedModel) && !same(found, s.model)
}

func (s *groupSave) Finish(error) {
	p := s.owner
	if s.storedHabits != nil {
		p.group.MergeHabits(s.storedHabits)
	}
	p.habitsMerged = p.habitsMerged || s.habitsMerged
	if s.wroteSet {
		p.savedSetVersion = s.set.Version
	}
	if s.wroteModel {
		p.storedModel = s.model
	}
	if p.unsavedModel == p.storedModel {
		p.unsavedModel = nil
	}
	p.try(taskDone)
	p.advance()
}

func (s *groupSave) Cancel() { s.owner.try(taskCancelled) }

// Replace writes a model and the samples behind it over whatever the store has for their group.
func Replace(ctx context.Context, store *modelstore.Store, g *engine.Group, m *learning.Model, set *learning.SetCopy) error {
	return errors.Join(store.SaveTrainingSet(ctx, toStoredSet(g, set)), store.SaveModel(ctx, toStoredModel(m)))
}
