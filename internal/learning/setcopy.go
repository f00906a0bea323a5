package learning

import (
	"iter"
	"slices"
)

// SetCopy is a training set as it was at one moment. It can be read while the set is in use.
type SetCopy struct {
	Names    []string // of the columns
	Version  int
	episodes []packedEpisode
}

// Copy returns the set as it is now.
func (s *TrainingSet) Copy() *SetCopy {
	return &SetCopy{Names: s.schema.Names(), Version: s.version, episodes: slices.Clone(s.episodes)}
}

// Episodes yields the episodes, which must not be changed.
func (s *SetCopy) Episodes() iter.Seq[Episode] {
	return func(yield func(Episode) bool) {
		for i := range s.episodes {
			if !yield(s.episodes[i].unpack()) {
				return
			}
		}
	}
}
