package pipeline

import (
	"context"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/persist"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// Trainer makes models from data that the user vouches for. Unlike a Pipeline
// it learns every sample, starts from nothing, and trains once, at the end.
type Trainer struct {
	config   config.Pipeline
	engine   *engine.Engine
	learners map[*engine.Group]*learning.Learner
}

// NewTrainer returns a trainer that has seen nothing. cfg must be valid.
func NewTrainer(cfg config.Pipeline) *Trainer {
	// Frozen settings are for the collector that is to use these models.
	cfg.Learning.Frozen, cfg.Learning.RollBack = false, nil
	cfg.Learning = cfg.Learning.WithDefaults()
	t := &Trainer{config: cfg, engine: engine.New(cfg), learners: map[*engine.Group]*learning.Learner{}}
	t.engine.AssumeHealthy = true
	return t
}

// Observe takes in healthy samples.
func (t *Trainer) Observe(batch sample.Batch) {
	now := dataTime(batch)
	t.engine.Observe(batch.Samples, now, func(rounds []*engine.Round) {
		for _, r := range rounds {
			if t.learners[r.Group] == nil {
				t.learners[r.Group] = learning.NewLearner(r.Group, &t.config.Learning, preset.Named(t.config.Preset))
			}
			t.learners[r.Group].Keep(r.Entities)
		}
	})
	t.engine.Sweep(now, func(*engine.Group) bool { return false }) // every group is to get a model
}

// Train trains every group that it has seen, saves the model in store and calls
// done. An error from done stops it.
func (t *Trainer) Train(ctx context.Context, store *modelstore.Store, done func(*task.Task) error) error {
	var tasks task.Queue
	for g := range t.engine.Groups() {
		learner := t.learners[g]
		tasks.Add(task.Train, g.ID, &trainAndReplace{learner.BeginTraining(), store, g, learner.Set.Copy()})
	}
	return tasks.Drain(ctx, done)
}

// Models holds a model for each group.
type Models map[topology.Group]*learning.Model

// TrainInMemory is Train without a store, and so also for detectors that cannot be stored.
func (t *Trainer) TrainInMemory(ctx context.Context, done func(*task.Task) error) (Models, error) {
	var tasks task.Queue
	for g := range t.engine.Groups() {
		tasks.Add(task.Train, g.ID, t.learners[g].BeginTraining())
	}
	models := Models{}
	return models, tasks.Drain(ctx, func(trained *task.Task) error {
		models[trained.Group] = trained.Model
		return done(trained)
	})
}

// trainAndReplace is a training that writes its outcome over the group's stored one.
type trainAndReplace struct {
	*learning.Training
	store *modelstore.Store
	group *engine.Group
	set   *learning.SetCopy
}

func (t *trainAndReplace) Run(ctx context.Context) error {
	if err := t.Training.Run(ctx); err != nil {
		return err
	}
	return persist.Replace(ctx, t.store, t.group, t.Model(), t.set)
}
