package persist

import (
	"math"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// nativeBaseline is stored among the trends, as one of a single point.
const nativeBaseline = "native_baseline"

// finite is asked of what goes into a state. The store refuses a file with anything
// else, so one absurd sample could otherwise end the saving of a whole group.
func finite(x ...float32) bool { return kernel.Finite(x) }

func toStoredState(id topology.Group, states []engine.EntityState, habits *verdict.Habits) *modelstore.State {
	stored := &modelstore.State{Group: id, Habits: toStoredHabits(habits)}
	for i := range states {
		s, v := &states[i].Signals, &states[i].Verdict
		e := modelstore.Entity{
			Name: states[i].Name, Restarts: states[i].Restarts.Latest[:],
			Started: s.Started, Origin: s.Origin, Latest: s.Latest, LiveSet: s.LiveSet, Work: min(s.Work, math.MaxFloat32),
			Trends:  []modelstore.Trend{{Signal: nativeBaseline, Seconds: []float32{0}, Values: []float32{float32(s.NativeBaseline)}}},
			Warning: string(v.Warning), Urgent: v.Urgent, Since: v.Since, Busiest: min(v.Busiest, math.MaxFloat32),
		}
		for _, b := range v.Baselines {
			if finite(b.Best, b.Lately) && min(b.Best, b.Lately) >= 0 {
				e.Baselines = append(e.Baselines, modelstore.Baseline{Signal: b.Signal.String(), Best: b.Best, Lately: b.Lately})
			}
		}
		for _, course := range s.Trends {
			t := modelstore.Trend{Signal: course.Signal.String()}
			for _, p := range course.Points {
				if finite(p.Work, p.Value) {
					t.Seconds, t.Work, t.Values = append(t.Seconds, p.At), append(t.Work, p.Work), append(t.Values, p.Value)
				}
			}
			e.Trends = append(e.Trends, t)
		}
		for _, c := range v.Climbs {
			if finite(c.From.Work, c.From.Value, c.Top.Work, c.Top.Value) {
				e.Climbs = append(e.Climbs, modelstore.Climb{Signal: c.Signal.String(), From: modelstore.Point(c.From), Top: modelstore.Point(c.Top), IsLeak: c.IsLeak})
			}
		}
		stored.Entities = append(stored.Entities, e)
	}
	return stored
}

// fromStoredState passes over signals that this release does not know.
func fromStoredState(stored *modelstore.State) []engine.EntityState {
	states := make([]engine.EntityState, len(stored.Entities))
	for i, e := range stored.Entities {
		s := signals.State{Started: e.Started, Origin: e.Origin, Latest: e.Latest, LiveSet: e.LiveSet, Work: e.Work}
		for _, t := range e.Trends {
			if t.Signal == nativeBaseline && len(t.Values) == 1 {
				s.NativeBaseline = float64(t.Values[0])
			}
			if signal, ok := signals.Named(t.Signal); ok && signal.Accumulates() {
				s.Trends = append(s.Trends, signals.SignalTrend{Signal: signal, Points: pointsOf(&t)})
			}
		}
		v := verdict.State{Warning: verdict.Cause(e.Warning), Urgent: e.Urgent && e.Warning != "", Since: e.Since, Busiest: e.Busiest}
		for _, b := range e.Baselines {
			if signal, ok := signals.Named(b.Signal); ok {
				v.Baselines = append(v.Baselines, verdict.Baseline{Signal: signal, Best: b.Best, Lately: b.Lately})
			}
		}
		for _, c := range e.Climbs {
			if signal, ok := signals.Named(c.Signal); ok && signal.Accumulates() {
				v.Climbs = append(v.Climbs, verdict.Climb{Signal: signal, From: trend.Point(c.From), Top: trend.Point(c.Top), IsLeak: c.IsLeak})
			}
		}
		if len(e.Climbs) == 0 { // as earlier releases wrote it
			v.Climbs = verdict.ClimbsBehind(v.Warning, s.Trends)
		}
		states[i] = engine.EntityState{Name: e.Name, Signals: s, Verdict: v}
		copy(states[i].Restarts.Latest[:], e.Restarts)
	}
	return states
}

// pointsOf has the clock of work stand at zero where it was not counted. No climb
// fits a clock that stands still, so that part of the trend is judged by time alone.
func pointsOf(t *modelstore.Trend) []trend.Point {
	points := make([]trend.Point, len(t.Seconds))
	for j := range points {
		points[j] = trend.Point{At: t.Seconds[j], Value: t.Values[j]}
	}
	for j, work := range t.Work {
		points[j].Work = work
	}
	return points
}

func toStoredHabits(h *verdict.Habits) modelstore.Habits {
	var stored modelstore.Habits
	if rhythm := h.Rhythm; rhythm != (trend.Rhythm{}) {
		for slot, load := range rhythm.Load {
			if !finite(load) || load < 0 {
				rhythm.Load[slot], rhythm.Seconds[slot] = 0, 0
			}
		}
		stored.Load, stored.Seconds, stored.CountsRequests = rhythm.Load[:], rhythm.Seconds[:], h.CountsRequests
	}
	for _, b := range h.Bouts {
		if finite(b.Level, b.Seconds, b.Limit) && b.Seconds >= 0 {
			stored.Bouts = append(stored.Bouts, modelstore.Bout{Signal: b.Signal.String(), Level: b.Level, Seconds: b.Seconds, Limit: b.Limit, Ended: b.Ended})
		}
	}
	return stored
}

func fromStoredHabits(stored *modelstore.Habits) *verdict.Habits {
	h := &verdict.Habits{CountsRequests: stored.CountsRequests}
	copy(h.Rhythm.Load[:], stored.Load)
	copy(h.Rhythm.Seconds[:], stored.Seconds)
	for _, b := range stored.Bouts {
		if signal, ok := signals.Named(b.Signal); ok {
			h.Bouts = append(h.Bouts, verdict.Bout{Signal: signal, Level: b.Level, Seconds: b.Seconds, Limit: b.Limit, Ended: b.Ended})
		}
	}
	return h
}
