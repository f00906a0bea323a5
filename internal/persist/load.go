package persist

import (
	"context"
	"errors"
	"slices"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/preset"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// groupLoad is the task that reads a group's model, and what goes with it.
type groupLoad struct {
	owner   *Group
	catchUp bool // the group is behind; otherwise this is a poll

	// As they were when the task left its queue.
	storedModel, modelInUse *learning.Model
	setMerged               bool

	found     *learning.Model
	newModel  bool // found is neither of those two
	set       *modelstore.TrainingSet
	setRead   bool // without an error, though there may be none
	state     *modelstore.State
	stateRead bool // likewise
}

func (l *groupLoad) Prepare() {
	l.storedModel, l.modelInUse, l.setMerged = l.owner.storedModel, l.owner.learner.Model(), l.owner.setMerged
}

func (l *groupLoad) Run(ctx context.Context) error {
	s, g := l.owner.settings, l.owner.group
	var modelErr, setErr, stateErr error
	l.found, modelErr = l.loadModel(ctx)
	l.newModel = l.found != nil && !same(l.found, l.storedModel) && !same(l.found, l.modelInUse)
	if !g.Frozen && s.Access != Preview && (l.catchUp || !l.setMerged || l.newModel) {
		l.set, setErr = s.Store.LoadTrainingSet(ctx, g.ID)
		l.setRead = setErr == nil
	}
	if l.catchUp {
		l.state, stateErr = s.Store.LoadState(ctx, g.ID)
		l.stateRead = stateErr == nil
	}
	return errors.Join(modelErr, setErr, stateErr)
}

// Model returns the model that was found, if it is a new one.
func (l *groupLoad) Model() *learning.Model {
	if l.newModel {
		return l.found
	}
	return nil
}

func (l *groupLoad) loadModel(ctx context.Context) (*learning.Model, error) {
	s, id := l.owner.settings, l.owner.group.ID
	if s.Learning.RollsBack(id.Workload) {
		if m, err := s.Store.LoadPreviousModel(ctx, id); m != nil || err != nil {
			return fromStoredModel(m), err
		}
	}
	m, err := s.Store.LoadModel(ctx, id)
	return fromStoredModel(m), err
}

// Finish uses whatever could be read. Files of another preset are passed over.
func (l *groupLoad) Finish(error) {
	p := l.owner
	if l.found != nil {
		p.storedModel = l.found
	}
	if l.newModel && preset.Of(l.found.Detector) == p.settings.Preset {
		p.learner.UseStored(l.found)
		p.unsavedModel = nil
	}
	if l.set != nil && l.set.Raw == p.group.Schema.IsRaw() {
		l.mergeSet()
		p.group.MarkService()
	}
	p.setMerged = p.setMerged || l.setRead
	if l.catchUp {
		p.habitsMerged = l.stateRead
	}
	if l.state != nil {
		p.group.MergeHabits(fromStoredHabits(&l.state.Habits))
	}
	if l.state != nil && p.settings.Access != Replay {
		known := func(s engine.EntityState) bool { return !s.Signals.Latest.After(p.absentSince) }
		p.group.Resume(slices.DeleteFunc(fromStoredState(l.state), known))
		p.group.MarkService()
	}
	p.try(p.settings.afterLoad())
	p.advance()
}

// mergeSet adds the stored episodes that the group's own set cannot have.
func (l *groupLoad) mergeSet() {
	p, episodes := l.owner, fromStoredEpisodes(l.set)
	own := &p.learner.Set
	allSaved := own.Version() == p.savedSetVersion
	switch {
	case !p.setMerged: // the first read takes every stored episode
	case l.newModel: // whoever trained that has decided what is healthy
		own.Clear()
		allSaved = true
	default:
		known := func(e learning.Episode) bool { return e.Last <= engine.Seconds(p.absentSince) }
		episodes = slices.DeleteFunc(episodes, known)
	}
	own.Merge(l.set.Names, episodes)
	if allSaved {
		p.savedSetVersion = own.Version()
	}
}

func (l *groupLoad) Cancel() { l.owner.try(taskCancelled) }
