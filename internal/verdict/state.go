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

	Baselines []Baseline
	Busiest   float32 // the load at which their Best was taken
}

// Baseline is what a process's own past says of one signal. Either figure may be zero, for none.
type Baseline struct {
	Signal signals.Signal
	Best   float32 // the lowest that it has been, over what was expected
	Lately float32 // its mean of late, while nothing was wrong
}

// State returns a copy of the judge's state.
func (j *Judge) State() State {
	state := State{Warning: j.warning, Urgent: j.urgent, Since: j.since, Busiest: j.baseline.busiest}
	for s := range signals.Count {
		b := Baseline{Signal: s, Lately: j.baseline.lately[s]}
		if best := j.baseline.bestOf(s); best != nil {
			b.Best = *best
		}
		if b.Best > 0 || b.Lately > 0 {
			state.Baselines = append(state.Baselines, b)
		}
	}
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
	j.baseline.busiest = state.Busiest
	for _, b := range state.Baselines {
		j.baseline.lately[b.Signal] = b.Lately
		if best := j.baseline.bestOf(b.Signal); best != nil {
			*best = b.Best
		}
	}
	for _, c := range state.Climbs {
		j.climbs[c.Signal-signals.FirstStock] = &c
	}
	if state.Urgent {
		j.hurt = alarm{held: float32(aWhile.Seconds()), on: true}
	}
	for i := len(faults) - 1; i >= 0; i-- {
		if faults[i].cause == state.Warning && (state.Urgent || !faults[i].pages) {
			j.named, j.alarms[i] = i, alarm{held: float32(long.Seconds()), on: true, age: float32(long.Seconds())}
			j.hasRoom = faults[i].stock != nil // until a sample says otherwise
		}
	}
}
