// Package engine learns what is normal for each workload and judges its
// entities against that.
//
// An Engine is a state machine with no goroutines, clock or randomness of its
// own. It runs on the data's timestamps, and hands out its slow work (loading,
// training, saving) as tasks. The live pipeline runs those in the background
// and a replay runs them inline, and so the two share all other code.
package engine

import (
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Engine holds every workload's state. It is not safe for concurrent use.
type Engine struct {
	settings Settings
	vote     detectors.Vote
	judging  verdict.Settings
	store    *modelstore.Store // nil keeps models in memory only
	trusting bool              // everything is learned, for training at the end
	live     bool              // the state of entities is stored too

	workloads map[sample.Workload]*workload
	nodes     map[string]*node
	entities  int // in all of them
	queue     taskQueue
	swept     time.Time

	// Reused from one batch to the next.
	touched  []*group
	row      []float32
	rows     kernel.Matrix
	subjects []detectors.Subject
	scratch  detectors.Scratch
	evidence verdict.Evidence
	packer   packer
}

// New returns an engine that keeps its models in store, which may be nil. The
// settings must be valid.
func New(settings Settings, store *modelstore.Store) *Engine {
	return &Engine{
		settings: settings,
		vote:     settings.vote(),
		judging: verdict.Settings{
			Settle: settings.Learning.MinSpan, AdoptAfter: settings.Learning.AdoptAfter,
			Forecasts: settings.Forecasts && settings.Preset == Default,
			Brief:     settings.Preset == Published,
		},
		store:     store,
		workloads: map[sample.Workload]*workload{},
		nodes:     map[string]*node{},
	}
}

// NewLive is New for a pipeline. Its engine also keeps each entity's trends and
// warnings in the store, so that a restart resumes them.
func NewLive(settings Settings, store *modelstore.Store) *Engine {
	e := New(settings, store)
	e.live = store != nil
	return e
}

func (e *Engine) group(id sample.Group) *group {
	w := e.workload(id.Workload)
	for _, g := range w.groups {
		if g.id == id {
			return g
		}
	}
	g := newGroup(id, w, &e.settings)
	w.groups = append(w.groups, g)
	if e.store != nil && !e.trusting {
		g.behind, g.unread = true, !g.frozen
		e.queue.push(e.loadTask(g, &g.busy))
	}
	return g
}
