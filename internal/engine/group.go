package engine

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// group is the entities that share a model.
type group struct {
	id       sample.Group
	workload *workload
	schema   *signals.Schema
	entities []*entity
	byName   map[string]*entity
	pending  []*entity

	seen   time.Time     // when its latest sample arrived
	live   time.Time     // likewise, of those that were not history
	latest time.Time     // its latest sample's own time
	step   time.Duration // of the entity that sent it

	model   *modelstore.Model // nil until there is one
	columns []int             // where the schema has each of the model's inputs

	memory memory
	// lasting says that one of its processes has run long enough to be a
	// service. Jobs and tools get no model.
	lasting bool
	// outdated says that memory has changed in a way that the model should hear of soon.
	outdated  bool
	unusable  bool      // memory holds nothing that can be scored
	attempted time.Time // the latest training, by the data's clock
	// adopted says that memory holds what the model calls anomalous.
	adopted bool

	rolledBack, frozen bool
	shelf

	busy bool // its first load or a training is out
}

func newGroup(id sample.Group, w *workload, s *Settings) *group {
	g := &group{id: id, workload: w, schema: signals.NewSchema(id.Kind, s.Preset == Published), byName: map[string]*entity{}}
	g.rolledBack = slices.Contains(s.Learning.RollBack, id.Workload.String())
	g.frozen = s.Learning.Frozen || g.rolledBack
	g.memory.capacity = memoryRows / episodeRows
	if id.Kind == sample.Custom {
		g.memory.capacity *= 4 // nothing is known of its series, so everything must be learned
	}
	return g
}

func (g *group) add(id sample.Entity) *entity {
	ent := &entity{result: Result{Entity: id}, values: sample.NoValues()}
	g.byName[id.Name], g.entities = ent, append(g.entities, ent)
	return ent
}

func (g *group) task(work Work, busy *bool) *Task { return &Task{Work: work, Group: g.id, busy: busy} }

func (g *group) key() modelstore.Key {
	return modelstore.Key{Kind: string(g.id.Kind), Namespace: g.id.Workload.Namespace, Workload: g.id.Workload.Name, Role: g.id.Role}
}

// GroupOf returns the entities that a stored model is for.
func GroupOf(key modelstore.Key) sample.Group {
	return sample.Group{Workload: sample.Workload{Namespace: key.Namespace, Name: key.Workload}, Kind: sample.Kind(key.Kind), Role: key.Role}
}

func (g *group) install(m *modelstore.Model) {
	g.model, g.columns = m, nil
	for _, in := range m.Detectors.Inputs {
		g.columns = append(g.columns, g.schema.Column(in.Name))
	}
}
