package persist

import (
	"context"
	"errors"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// groupSave is the task that writes the state of a group's entities, and its
// model and training set where those are due.
type groupSave struct {
	owner *Group

	// What to write. All are nil if the group has fallen behind since the task was queued.
	entities []engine.EntityState
	model    *learning.Model
	set      *learning.Snapshot

	storedModel          *learning.Model // what the store is thought to hold
	wroteModel, wroteSet bool
}

// Prepare leaves out the training set, which is large, from routine saves of a
// group that has a model. It goes with each new model instead.
func (s *groupSave) Prepare() {
	p := s.owner
	if p.state == interrupted {
		return
	}
	s.entities, s.model, s.storedModel = p.group.States(), p.unsavedModel, p.storedModel
	withSet := p.nextSave == atOnce || s.model != nil || p.learner.Model() == nil
	if withSet && p.setMerged && p.learner.Set.Version() != p.savedSet {
		s.set = p.learner.Set.Snapshot()
	}
	p.saved, p.nextSave = p.group.Latest, routine
}

func (s *groupSave) Run(ctx context.Context) (*learning.Model, error) {
	store, g := s.owner.settings.Store, s.owner.group
	var stateErr error
	if s.entities != nil {
		stateErr = store.SaveState(ctx, toStoredState(g.ID, s.entities))
	}
	// Another collector that has stored a later state, or a model of its own, is
	// not to be undone. The next poll loads its model.
	yields := errors.Is(stateErr, modelstore.ErrSuperseded)
	if s.model != nil {
		yields = s.modelWasReplaced(ctx)
	}
	if stateErr = saveError(stateErr, g.Frozen); yields {
		return nil, stateErr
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
	return nil, errors.Join(stateErr, setErr, modelErr)
}

func (s *groupSave) modelWasReplaced(ctx context.Context) bool {
	stored, _ := s.owner.settings.Store.LoadModel(ctx, s.owner.group.ID) // writing will meet the same error
	found := fromStoredModel(stored)
	return found != nil && !same(found, s.storedModel) && !same(found, s.model)
}

func (s *groupSave) Finish(error) {
	p := s.owner
	if s.wroteSet {
		p.savedSet = s.set.Version
	}
	if s.wroteModel {
		p.storedModel = s.model
	}
	if p.unsavedModel == p.storedModel {
		p.unsavedModel = nil
	}
	p.on(finish)
	p.advance()
}

func (s *groupSave) Cancel() { s.owner.on(cancel) }

// Replace writes a model and the samples behind it over whatever the store has for their group.
func Replace(ctx context.Context, store *modelstore.Store, g *engine.Group, m *learning.Model, set *learning.Snapshot) error {
	return errors.Join(store.SaveTrainingSet(ctx, toStoredSet(g, set)), store.SaveModel(ctx, toStoredModel(m)))
}
