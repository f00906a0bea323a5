package modelstore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/topology"
)

// StateSuffix ends the name of a file that holds a State.
const StateSuffix = ".state.msgpack"

// State is what is known of a group's entities beyond their model, so that a
// restart neither ends a warning nor resets a forecast.
type State struct {
	Group    topology.Group
	Entities []Entity
	Habits   Habits
}

// Entity is the state of one entity. A time is zero where there is none.
type Entity struct {
	Name    string
	Started time.Time // its process
	Latest  time.Time // its latest sample

	Origin  time.Time // of the trends' seconds
	Work    float64   // done since then, such as requests served
	Trends  []Trend
	Climbs  []Climb
	LiveSet float64 // bytes, zero until it has been read

	Warning  string
	Urgent   bool
	Since    time.Time // when the warning began
	Restarts []time.Time

	Baselines []Baseline
	Busiest   float32 // the load at which their Best was taken
}

// Baseline is what a process's own past says of one signal. Either figure may be zero, for none.
type Baseline struct {
	Signal string
	Best   float32 // the lowest that it has been, over what was expected
	Lately float32 // its mean of late, while nothing was wrong
}

// Trend is the course of one signal.
type Trend struct {
	Signal          string
	Seconds, Values []float32 // in time order
	Work            []float32 // done by each of those times; nil where it was not counted
}

// Climb is a steady rise in a trend.
type Climb struct {
	Signal    string
	From, Top Point
	IsLeak    bool // beyond doubt
}

// Point is a reading of a trend.
type Point struct{ At, Work, Value float32 }

// LoadState returns the group's state, or nil if there is none.
func (s *Store) LoadState(ctx context.Context, g topology.Group) (*State, error) {
	return loadOrInherit(ctx, s.backend, g, StateSuffix, decodeState)
}

// SaveState stores state for its group, unless that is ErrSuperseded.
func (s *Store) SaveState(ctx context.Context, state *State) error {
	return save(ctx, s.backend, state.Group, StateSuffix, state, encodeState, decodeState)
}

func encodeState(s *State) ([]byte, error) {
	w := wireState{Key: encodeKey(s.Group), Habits: s.Habits.encode()}
	for _, e := range s.Entities {
		stored := wireEntity{
			Name: e.Name, Started: toMillis(e.Started), Origin: toMillis(e.Origin), Latest: toMillis(e.Latest), LiveSet: e.LiveSet,
			Warning: e.Warning, Since: toMillis(e.Since), Urgent: e.Urgent, Work: e.Work, Busiest: e.Busiest,
		}
		for _, b := range e.Baselines {
			stored.Baselines = append(stored.Baselines, wireBaseline(b))
		}
		for _, t := range e.Trends {
			stored.Trends = append(stored.Trends, wireTrend(t))
		}
		for _, c := range e.Climbs {
			stored.Climbs = append(stored.Climbs, wireClimb{c.Signal, wirePoint(c.From), wirePoint(c.Top), c.IsLeak})
		}
		for _, at := range e.Restarts {
			stored.Restarts = append(stored.Restarts, toMillis(at))
		}
		w.Entities = append(w.Entities, stored)
	}
	return seal(stateFormat, 1, &w)
}

// cause matches what may become a label's value.
var cause = regexp.MustCompile(`^\w{0,64}$`)

func decodeState(content []byte) (*State, error) {
	var w wireState
	if _, err := unseal(content, stateFormat, &w); err != nil {
		return nil, err
	}
	habits, err := w.Habits.decode()
	if err != nil {
		return nil, damaged(err)
	}
	s := &State{Group: w.Key.decode(), Habits: habits}
	for _, stored := range w.Entities {
		e := Entity{
			Name: stored.Name, Started: fromMillis(stored.Started), Origin: fromMillis(stored.Origin), Latest: fromMillis(stored.Latest), LiveSet: stored.LiveSet,
			Warning: stored.Warning, Since: fromMillis(stored.Since), Urgent: stored.Urgent, Work: stored.Work, Busiest: stored.Busiest,
		}
		if !areAmounts(float32(e.LiveSet), float32(e.Work), e.Busiest) || !cause.MatchString(e.Warning) {
			return nil, damaged(fmt.Errorf("the live set, work, load or warning of %q is malformed", e.Name))
		}
		for _, t := range stored.Trends {
			wrongWork := len(t.Work) > 0 && (len(t.Work) != len(t.Values) || !kernel.Finite(t.Work))
			if wrongWork || len(t.Seconds) != len(t.Values) || !kernel.Finite(t.Seconds) || !kernel.Finite(t.Values) || !slices.IsSorted(t.Seconds) {
				return nil, damaged(fmt.Errorf("the trend of %q in %q is malformed", t.Signal, e.Name))
			}
			e.Trends = append(e.Trends, Trend(t))
		}
		for _, c := range stored.Climbs {
			if !kernel.Finite([]float32{c.From.At, c.From.Work, c.From.Value, c.Top.At, c.Top.Work, c.Top.Value}) {
				return nil, damaged(fmt.Errorf("the climb of %q in %q is malformed", c.Signal, e.Name))
			}
			e.Climbs = append(e.Climbs, Climb{c.Signal, Point(c.From), Point(c.Top), c.IsLeak})
		}
		for _, b := range stored.Baselines {
			if !areAmounts(b.Best, b.Lately) {
				return nil, damaged(fmt.Errorf("the baseline of %q in %q is malformed", b.Signal, e.Name))
			}
			e.Baselines = append(e.Baselines, Baseline(b))
		}
		for _, at := range stored.Restarts {
			e.Restarts = append(e.Restarts, fromMillis(at))
		}
		s.Entities = append(s.Entities, e)
	}
	return s, nil
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
