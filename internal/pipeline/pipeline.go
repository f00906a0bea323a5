// Package pipeline joins the stages that follow feature extraction. The engine
// judges each sample, and then learning, advice and persistence each take what
// they need from that.
//
// A Pipeline has no goroutines, clock or randomness of its own. It runs on the
// data's timestamps and the times that it is handed, and queues its slow work
// as tasks. So a scenario that covers days is an ordinary test.
package pipeline

import (
	"cmp"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/advice"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/internal/persist"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// Pipeline holds every workload's state. It is not safe for concurrent use.
type Pipeline struct {
	// Tasks is the slow work that waits. Whoever drives the pipeline runs it.
	Tasks task.Queue
	// OnAdvice, unless nil, is called whenever a workload's advice is worked out, with the time of its data.
	OnAdvice func(topology.Workload, replicas.Advice, time.Time)

	config  config.Pipeline
	preset  *preset.Preset
	persist persist.Settings
	engine  *engine.Engine

	// What the later stages keep for each of the engine's groups and workloads.
	groups    map[*engine.Group]*group
	workloads map[topology.Workload]*workload
}

type group struct {
	learner  *learning.Learner
	files    *persist.Group
	workload *workload
}

type workload struct {
	advice *advice.Workload
	demand *persist.Demand
}

// New returns a pipeline that keeps what it learns, and the state of its
// entities, in store. That may be nil. cfg must be valid.
func New(cfg config.Pipeline, store *modelstore.Store) *Pipeline {
	cfg.Learning = cfg.Learning.WithDefaults()
	p := &Pipeline{
		config: cfg, preset: preset.Named(cfg.Preset), engine: engine.New(cfg),
		groups: map[*engine.Group]*group{}, workloads: map[topology.Workload]*workload{},
	}
	p.persist = persist.Settings{Store: store, Tasks: &p.Tasks, Preset: cfg.Preset, Learning: cfg.Learning}
	return p
}

// Observe takes in a batch that arrived at now, and returns the warnings that
// began, changed or ended. Unless it is nil, each is called with every sample's
// result, which is valid during the call.
func (p *Pipeline) Observe(batch sample.Batch, now time.Time, each func(*result.Entity)) (events []result.Event) {
	for _, scale := range batch.Scales {
		p.workload(scale.Workload).advice.SetScale(scale, now)
	}
	p.engine.Observe(batch.Samples, now, func(rounds []*engine.Round) {
		for _, r := range rounds {
			p.learn(r)
			events = append(events, r.Events...)
			for i := 0; each != nil && i < len(r.Entities); i++ {
				each(&r.Entities[i].Result)
			}
		}
		// Only now, because a workload's replicas may be spread over several rounds.
		for _, r := range rounds {
			p.advise(r)
		}
	})
	return append(events, p.sweep(now)...)
}

func (p *Pipeline) learn(r *engine.Round) {
	g := p.group(r.Group)
	g.learner.Learn(r.Entities)
	g.workload.advice.CountSamples(r.Entities)
	g.files.AfterRound(r)
	if !g.files.IsBehind() && g.learner.Due() {
		p.Tasks.Add(task.Train, r.Group.ID, &trainAndSave{g.learner.BeginTraining(), g.files})
	}
}

// trainAndSave is a training that has its outcome saved, by a task of its own.
type trainAndSave struct {
	*learning.Training
	files *persist.Group
}

func (t *trainAndSave) Finish(err error) {
	t.Training.Finish(err)
	t.files.AfterTraining(t.Model())
}

func (p *Pipeline) advise(r *engine.Round) {
	w := p.group(r.Group).workload
	renewed := w.advice.Renew()
	if renewed && p.OnAdvice != nil {
		latest, at := w.advice.Latest()
		p.OnAdvice(w.advice.ID, latest, at)
	}
	w.demand.AfterRound(r)
	if renewed && !p.config.Learning.Frozen && !w.demand.IsBehind() {
		w.advice.FitIfDue(&p.Tasks)
	}
}

func (p *Pipeline) group(observed *engine.Group) *group {
	g := p.groups[observed]
	if g == nil {
		learner := learning.NewLearner(observed, &p.config.Learning, p.preset)
		g = &group{learner, persist.NewGroup(&p.persist, observed, learner), p.workload(observed.ID.Workload)}
		p.groups[observed] = g
	}
	return g
}

func (p *Pipeline) workload(id topology.Workload) *workload {
	w := p.workloads[id]
	if w == nil {
		policy := p.config.Replicas.ForWorkload(id)
		policy.Method = cmp.Or(policy.Method, p.preset.Method)
		a := advice.New(id, p.engine, policy)
		w = &workload{a, persist.NewDemand(&p.persist, a)}
		p.workloads[id] = w
	}
	return w
}
