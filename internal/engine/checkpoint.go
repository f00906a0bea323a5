package engine

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// dueForCheckpoint saves soon after a warning begins or ends, each minute while
// there is a warning or a forecast, and otherwise every few minutes.
func (g *group) dueForCheckpoint() bool {
	const soon, troubled, calm = 5 * time.Second, time.Minute, 5 * time.Minute
	since := g.latest.Sub(g.checkpointed)
	switch {
	case g.syncing || g.behind || since < soon:
		return false
	case g.urgent:
		return true
	case since < troubled:
		return false
	}
	// Groups that began together would otherwise save together for ever.
	stagger := time.Duration(xxhash.Sum64String(g.id.Workload.Name) % uint64(calm))
	return since > calm+stagger || g.unsaved || slices.ContainsFunc(g.entities, func(ent *entity) bool {
		return ent.result.Warning != verdict.None || len(ent.result.Forecasts) > 0
	})
}

// state returns what the group's entities should resume with.
func (g *group) state() *modelstore.State {
	s := &modelstore.State{Key: g.key()}
	for _, ent := range g.entities {
		saved := modelstore.Entity{Name: ent.result.Entity.Name, Restarts: slices.Clone(ent.restarts.Latest[:])}
		ent.tracker.Save(&saved)
		ent.judge.Save(&saved, ent.tracker.Pace.Window())
		s.Entities = append(s.Entities, saved)
	}
	// Those that have yet to report again are carried along for a while.
	for name, saved := range g.recalled {
		if g.latest.Sub(saved.Latest) > groupPatience {
			delete(g.recalled, name)
		} else if g.byName[name] == nil {
			s.Entities = append(s.Entities, *saved)
		}
	}
	return s
}

// recallState takes up what is newer than the group's own knowledge.
func (g *group) recallState(s *modelstore.State) {
	g.recalled, g.lasting = map[string]*modelstore.Entity{}, true
	for i := range s.Entities {
		if saved := &s.Entities[i]; saved.Latest.After(g.left) {
			g.recalled[saved.Name] = saved
		}
	}
	for _, ent := range g.entities {
		g.resume(ent)
	}
}

// resume gives an entity that has just reported its stored state, if it has one.
func (g *group) resume(ent *entity) {
	if len(g.recalled) == 0 {
		return
	}
	saved := g.recalled[ent.result.Entity.Name]
	if saved == nil || saved.Latest.After(ent.result.Time) { // history has yet to catch up with it
		return
	}
	delete(g.recalled, saved.Name)
	copy(ent.restarts.Latest[:], saved.Restarts)
	// A process that began after the state was saved is another one.
	if !ent.started.After(saved.Latest) {
		ent.tracker.Resume(saved)
		ent.judge.Resume(saved)
		ent.result.Warning = verdict.Cause(saved.Warning)
	}
}
