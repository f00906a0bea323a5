// Package learning keeps each group's healthy samples, and decides when to
// train a new model on them.
package learning

import (
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/topology"
)

// Model is a group's detector, and what that was trained on. It is never changed.
type Model struct {
	Group    topology.Group
	Detector detectors.Detector
	Step     time.Duration // between the samples that it was trained on
	From, To time.Time     // the first and the last of them
	Samples  int
}

// Learner learns from one group, and gives it its detectors.
type Learner struct {
	Set TrainingSet

	group  *engine.Group
	config *config.Learning
	preset *preset.Preset

	model     *Model    // nil until there is one
	attempted time.Time // the latest training, by the data's clock
	retired   float64   // when the set was last rid of what is outdated, in its own seconds
	training  bool      // one is queued or running

	// What has happened to the set since the latest training.
	modelOutdated bool // it has gained rows that the model describes badly, or lost some that the model knows
	hasNewNormal  bool // it has gained rows that the model calls anomalous: they are the new normal
}

// NewLearner returns the learner for a group. cfg must have its defaults filled in.
func NewLearner(g *engine.Group, cfg *config.Learning, p *preset.Preset) *Learner {
	return &Learner{Set: newTrainingSet(g), group: g, config: cfg, preset: p}
}

// Model returns the model in use, or nil.
func (l *Learner) Model() *Model { return l.model }

// UseStored puts a model that was trained elsewhere to use.
func (l *Learner) UseStored(m *Model) {
	l.install(m)
	l.attempted = m.To
}

func (l *Learner) install(m *Model) {
	l.model = m
	l.group.SetDetector(m.Detector, m.To.Sub(m.From))
}

// Keep keeps what is healthy of entities that have just been judged.
func (l *Learner) Keep(entities []*engine.Entity) {
	if l.group.Frozen {
		return
	}
	for _, ent := range entities {
		health, name := &ent.Health, ent.Result.ID.Name
		if !health.FaultSince.IsZero() {
			l.unlearn(name, engine.Seconds(health.FaultSince))
		}
		// The verdict calls a high score healthy once the change has lasted and done no harm.
		l.hasNewNormal = l.hasNewNormal || (health.Healthy && ent.Result.Score > 1)
		if health.WindowReady {
			l.Set.add(packWindow(name, &ent.Window, health.Withheld))
			l.modelOutdated = l.modelOutdated || health.Novel
		}
	}
}

// Learn is Keep, and also lets go of what a new release or limit has outdated.
func (l *Learner) Learn(entities []*engine.Entity) {
	l.Keep(entities)
	if l.Set.last > l.retired+hour {
		if l.retired = l.Set.last; l.Set.retire() {
			l.modelOutdated, l.hasNewNormal = true, true
		}
	}
}

// unlearn drops what an entity contributed from the onset of its fault, which
// is only recognised once it is under way.
func (l *Learner) unlearn(entity string, onset float64) {
	l.Set.remove(func(e packedEpisode) bool {
		faulty := e.entity == entity && e.last >= onset
		l.modelOutdated = l.modelOutdated || (faulty && e.first <= engine.Seconds(l.attempted))
		return faulty
	})
}

// Progress is how close the group is to having a model, from 0 to 1.
func (l *Learner) Progress() float64 {
	const untrained = 0.99 // only a model completes it
	if l.model != nil {
		return 1
	}
	return min(l.setFullness(), untrained)
}

// setFullness is how much the set has of what a model needs, from 0 to 1.
func (l *Learner) setFullness() float64 {
	return min(1, float64(l.Set.rows())/float64(l.config.MinSamples), l.Set.span()/l.config.MinSpan.Seconds())
}

// IsTraining reports whether a Training has begun, and has not been finished or cancelled.
func (l *Learner) IsTraining() bool { return l.training }

// Due reports whether it is time to train. The wait grows with how much the last
// model knew, so that a young one is replaced within minutes and a seasoned one
// every few hours.
func (l *Learner) Due() bool {
	if l.training || l.group.Frozen || !l.group.IsService || l.setFullness() < 1 {
		return false
	}
	c := l.config
	wait := c.MinRetrainInterval
	if m := l.model; m != nil {
		known := m.To.Sub(m.From)
		switch {
		case !l.hasNewNormal && l.Set.span() < min(known.Seconds(), week)/2:
			return false // a model from elsewhere that knows far more than the set does
		case l.modelOutdated || l.stepHasChanged():
			wait = min(max(known/20, c.MinRetrainInterval/2), c.RetrainEvery/6)
		case l.Set.last > engine.Seconds(m.To):
			wait = min(max(known, c.MinRetrainInterval), c.RetrainEvery)
		default:
			return false // nothing has been learned since
		}
	}
	return l.group.Latest.Sub(l.attempted) >= wait
}

func (l *Learner) stepHasChanged() bool {
	return l.group.Step > 2*l.model.Step || l.group.Step < l.model.Step/2
}
