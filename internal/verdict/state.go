package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// State is what another Judge needs to go on with a warning.
type State struct {
	Warning Cause
	Urgent  bool
	Since   time.Time // when the warning began
	Climbs  []Climb
}

// State returns a copy of the judge's state.
func (j *Judge) State() State {
	state := State{Warning: j.warning, Urgent: j.urgent, Since: j.since}
	for _, c := range j.climbs {
		if c != nil {
			state.Climbs = append(state.Climbs, *c)
		}
	}
	return state
}

// Resume takes up a state of the same process. The warning then ends as any does, unless it is still evident.
func (j *Judge) Resume(state *State) {
	j.warning, j.urgent, j.since = state.Warning, state.Urgent, state.Since
	for _, c := range state.Climbs {
		j.climbs[c.Signal-signals.FirstStock] = &c
	}
	if state.Urgent {
		j.hurt = alarm{float32(aWhile.Seconds()), true}
	}
	for i := len(faults) - 1; i >= 0; i-- {
		if faults[i].cause == state.Warning && (state.Urgent || !faults[i].pages) {
			j.named, j.alarms[i] = i, alarm{float32(long.Seconds()), true}
			j.hasRoom = faults[i].stock != nil
		}
	}
}
