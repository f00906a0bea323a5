package modelstore

import (
	"errors"
	"time"
)

// ErrSuperseded says that the store holds something later, which stays.
var ErrSuperseded = errors.New("a later one is stored")

// dated is content that a workload's former owner, or a replay of its history,
// must not put in the place of what came after.
type dated interface{ asOf() time.Time }

func (d *Demand) asOf() time.Time { return d.State.Measured }

func (s *State) asOf() (latest time.Time) {
	for i := range s.Entities {
		if at := s.Entities[i].Latest; at.After(latest) {
			latest = at
		}
	}
	return latest
}

func supersedes[T any](stored, value *T) bool {
	d, ok := any(stored).(dated)
	return ok && stored != nil && d.asOf().After(any(value).(dated).asOf())
}
