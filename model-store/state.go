package modelstore

import (
	"context"
	"fmt"
	"math"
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
}

// Entity is the state of one entity. A time is zero where there is none.
type Entity struct {
	Name    string
	Started time.Time // its process
	Latest  time.Time // its latest sample

	Origin  time.Time // of the trends' seconds
	Trends  []Trend
	LiveSet float64 // bytes, zero until it has been read

	Warning        string
	Since, Alarmed time.Time // when that began, and was last confirmed
	Usual          time.Time // when its score was last low
	Mature         bool      // that was well past its youth
	Normal         []string  // the signals that have been as expected
	Restarts       []time.Time
}

// Trend is the course of one signal.
type Trend struct {
	Signal          string
	Seconds, Values []float32 // in time order
}

// LoadState returns the group's state, or nil if there is none.
func (s *Store) LoadState(ctx context.Context, g topology.Group) (*State, error) {
	return loadOrInherit(ctx, s.backend, g, StateSuffix, decodeState)
}

// SaveState stores state for its group, unless that is ErrSuperseded.
func (s *Store) SaveState(ctx context.Context, state *State) error {
	return save(ctx, s.backend, state.Group, StateSuffix, state, encodeState, decodeState)
}

func encodeState(s *State) ([]byte, error) {
	w := wireState{Key: encodeKey(s.Group)}
	for _, e := range s.Entities {
		stored := wireEntity{
			Name: e.Name, Started: toMillis(e.Started), Origin: toMillis(e.Origin), Latest: toMillis(e.Latest), LiveSet: e.LiveSet,
			Warning: e.Warning, Since: toMillis(e.Since), Alarmed: toMillis(e.Alarmed), Usual: toMillis(e.Usual),
			Mature: e.Mature, Normal: e.Normal,
		}
		for _, t := range e.Trends {
			stored.Trends = append(stored.Trends, wireTrend(t))
		}
		for _, at := range e.Restarts {
			stored.Restarts = append(stored.Restarts, toMillis(at))
		}
		w.Entities = append(w.Entities, stored)
	}
	return seal(stateFormat, &w)
}

// cause matches what may become a label's value.
var cause = regexp.MustCompile(`^\w{0,64}$`)

func decodeState(content []byte) (*State, error) {
	var w wireState
	if err := unseal(content, stateFormat, &w); err != nil {
		return nil, err
	}
	s := &State{Group: w.Key.decode()}
	for _, stored := range w.Entities {
		e := Entity{
			Name: stored.Name, Started: fromMillis(stored.Started), Origin: fromMillis(stored.Origin), Latest: fromMillis(stored.Latest), LiveSet: stored.LiveSet,
			Warning: stored.Warning, Since: fromMillis(stored.Since), Alarmed: fromMillis(stored.Alarmed), Usual: fromMillis(stored.Usual),
			Mature: stored.Mature, Normal: stored.Normal,
		}
		if !(e.LiveSet >= 0 && e.LiveSet <= math.MaxFloat32) || !cause.MatchString(e.Warning) {
			return nil, damaged(fmt.Errorf("the live set or warning of %q is malformed", e.Name))
		}
		for _, t := range stored.Trends {
			if len(t.Seconds) != len(t.Values) || !kernel.Finite(t.Seconds) || !kernel.Finite(t.Values) || !slices.IsSorted(t.Seconds) {
				return nil, damaged(fmt.Errorf("the trend of %q in %q is malformed", t.Signal, e.Name))
			}
			e.Trends = append(e.Trends, Trend(t))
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
