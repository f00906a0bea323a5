package signals

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/trend"
)

// State is what a Tracker knows that would take long to see again.
type State struct {
	Started time.Time // the process
	Origin  time.Time // of the trends' seconds
	Latest  time.Time // its latest sample

	Work float64 // done since then

	// Both are in bytes, and zero until known.
	LiveSet, NativeBaseline float64
	Trends                  []SignalTrend
}

// SignalTrend is the recorded course of one accumulating signal.
type SignalTrend struct {
	Signal Signal
	Points []trend.Point
}

// State returns a copy, which stays as it is while t is in use.
func (t *Tracker) State() State {
	state := State{Started: t.started, Origin: t.first, Latest: t.Pace.last, Work: t.work, LiveSet: t.liveSet.bytes, NativeBaseline: t.native.baseline}
	for s := FirstStock; s.Accumulates(); s++ {
		if points := t.Trend(s).Points; len(points) > 0 {
			state.Trends = append(state.Trends, SignalTrend{s, slices.Clone(points)})
		}
	}
	return state
}

// Resume takes up a state of the same process, from before its latest sample.
func (t *Tracker) Resume(state *State) {
	t.first, t.trends, t.work = state.Origin, [StockCount]trend.Series{}, state.Work
	if since := t.Pace.last.Sub(state.Latest); state.Latest.After(state.Origin) { // at its mean rate so far
		t.work += state.Work * since.Seconds() / state.Latest.Sub(state.Origin).Seconds()
	}
	t.readClock()
	if !t.liveSet.known && state.LiveSet > 0 {
		t.liveSet.complete(state.LiveSet, 0)
	}
	if state.NativeBaseline > 0 {
		t.native.baseline = state.NativeBaseline
	}
	for _, course := range state.Trends {
		for _, p := range course.Points {
			t.Trend(course.Signal).Add(p)
		}
	}
}
