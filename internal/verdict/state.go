package verdict

import (
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// State is a Judge's warning, and how normal it has found its process.
type State struct {
	Warning        Cause
	Since, Alarmed time.Time        // when the warning began, and was last confirmed
	Usual          time.Time        // when the score was last low
	Mature         bool             // that was well past the process's youth
	Normal         []signals.Signal // those that have been as expected
}

// State returns the judge's state, given how many samples make up a signal.
func (j *Judge) State(window int) State {
	state := State{Warning: j.warning, Since: j.since, Alarmed: j.lastAlarm, Usual: j.past.lastUsual, Mature: j.past.mature}
	for signal, samples := range j.past.normal {
		if int(samples) >= window/2 {
			state.Normal = append(state.Normal, signals.Signal(signal))
		}
	}
	return state
}

// Resume takes up a state of the same process.
func (j *Judge) Resume(state *State) {
	j.warning, j.since, j.lastAlarm = state.Warning, state.Since, state.Alarmed
	j.past.lastUsual, j.past.mature = state.Usual, state.Mature
	for _, signal := range state.Normal {
		j.past.normal[signal] = math.MaxInt16 // more than any window
	}
}
