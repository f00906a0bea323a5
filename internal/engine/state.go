package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

// EntityState is what another engine needs to go on with an entity's warning and forecasts.
type EntityState struct {
	Name     string
	Signals  signals.State
	Verdict  verdict.State
	Restarts verdict.Restarts
}

// States returns a copy of the state of each entity. It includes those that
// were given to Resume and may yet report.
func (g *Group) States() []EntityState {
	var states []EntityState
	for _, ent := range g.Entities {
		states = append(states, EntityState{ent.Result.ID.Name, ent.Tracker.State(), ent.judge.State(), ent.restarts})
	}
	for name, s := range g.toResume {
		if g.byName[name] == nil {
			states = append(states, *s)
		}
	}
	return states
}

// Habits returns a copy of what the group has been seen to do without harm.
func (g *Group) Habits() verdict.Habits {
	habits := g.habits
	habits.Bouts = slices.Clone(habits.Bouts)
	return habits
}

// MergeHabits adds stored habits to the group's own.
func (g *Group) MergeHabits(stored *verdict.Habits) { g.habits.Merge(stored) }

// Resume has each entity take up its state, now or when it next reports.
func (g *Group) Resume(states []EntityState) {
	g.toResume = map[string]*EntityState{}
	for i := range states {
		g.toResume[states[i].Name] = &states[i]
	}
	for _, ent := range g.Entities {
		g.resume(ent)
	}
}

func (g *Group) resume(ent *Entity) {
	state := g.toResume[ent.Result.ID.Name]
	// While history is being played, the state may be from a time that is yet to come.
	if state == nil || state.Signals.Latest.After(ent.Result.Time) {
		return
	}
	delete(g.toResume, state.Name)
	if ent.isNamesakeOf(&state.Signals) {
		return
	}
	ent.restarts, ent.announced = state.Restarts, cmp.Or(ent.announced, state.Verdict.Warning)
	if sameProcess := !ent.Started.After(state.Signals.Latest); sameProcess {
		ent.Tracker.Resume(&state.Signals)
		ent.judge.Resume(&state.Verdict)
		ent.Result.Warning, ent.Result.Urgent = state.Verdict.Warning, state.Verdict.Urgent
	}
}

// isNamesakeOf reports whether a state is that of another process, which ran
// while this one did. State from before clusters were known may be any cluster's.
func (ent *Entity) isNamesakeOf(s *signals.State) bool {
	const imprecision = time.Minute // of a start that is worked out from an uptime
	known := !ent.Started.IsZero() && !s.Started.IsZero()
	return known && !ent.Started.After(s.Latest) && ent.Started.Sub(s.Started).Abs() > imprecision
}
