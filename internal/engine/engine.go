// Package engine observes samples, scores them with each group's detector, and
// judges whether a person should look.
//
// It has no goroutines, clock or randomness of its own, and neither trains nor
// stores. It says which samples are fit to learn from, and the stages that do
// that work read its groups' and entities' fields. They change them only
// through methods.
package engine

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// Engine holds the state of every entity. It is not safe for concurrent use.
type Engine struct {
	// AssumeHealthy has every sample count as healthy, whatever its verdict. It
	// is for data that the user vouches for.
	AssumeHealthy bool

	config  config.Pipeline
	preset  *preset.Preset
	vote    detectors.Vote
	judging verdict.Settings

	workloads map[topology.Workload][]*Group
	nodes     map[node]*utilization
	entities  int // in all groups
	swept     time.Time

	// Reused from one batch to the next.
	rounds   []*Round // of the groups that have samples waiting
	row      []float32
	rows     matrix.Dense
	subjects []detectors.Subject
	scratch  detectors.Scratch
	evidence verdict.Evidence
}

// New returns an engine that has seen nothing. cfg must be valid.
func New(cfg config.Pipeline) *Engine {
	cfg.Learning = cfg.Learning.WithDefaults()
	p := preset.Named(cfg.Preset)
	e := &Engine{
		config: cfg,
		preset: p,
		vote:   detectors.Vote{Threshold: float32(cfg.Threshold)},
		judging: verdict.Settings{
			Settle: cfg.Learning.SettleAfter, AdoptAfter: cfg.Learning.AdoptAfter,
			Forecasts: cfg.Forecasts && p.Forecasts,
		},
		workloads: map[topology.Workload][]*Group{},
		nodes:     map[node]*utilization{},
	}
	for a, name := range detectors.AlgorithmNames {
		e.vote.Voters[a] = len(cfg.Detectors) == 0 || slices.Contains(cfg.Detectors, name)
	}
	return e
}

// Group returns the group of that name, which is new if there was none.
func (e *Engine) Group(id topology.Group) *Group {
	groups := e.workloads[id.Workload]
	for _, g := range groups {
		if g.ID == id {
			return g
		}
	}
	g := &Group{ID: id, Schema: e.preset.NewSchema(id.Kind), Frozen: e.config.Learning.Freezes(id.Workload), byName: map[string]*Entity{}}
	g.round.Group = g
	e.workloads[id.Workload] = append(groups, g)
	return g
}

// GroupsOf returns a workload's groups, oldest first.
func (e *Engine) GroupsOf(w topology.Workload) []*Group { return e.workloads[w] }

// Groups yields every group, in an order that does not change from run to run.
func (e *Engine) Groups() iter.Seq[*Group] {
	return func(yield func(*Group) bool) {
		for _, w := range slices.SortedFunc(maps.Keys(e.workloads), topology.Workload.Compare) {
			for _, g := range e.workloads[w] {
				if !yield(g) {
					return
				}
			}
		}
	}
}
