package learning

import (
	"cmp"
	"math"
	"slices"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// In seconds.
const (
	hour = 60 * 60
	day  = 24 * hour
	week = 7 * day
)

// TrainingSet is a bounded set of one group's healthy episodes, which reaches back for weeks.
type TrainingSet struct {
	schema      *signals.Schema
	capacity    int             // in episodes
	episodes    []packedEpisode // which are never changed, so a copy of the list is a snapshot
	first, last float64         // the times that they span
	version     int
}

func newTrainingSet(g *engine.Group) TrainingSet {
	rows := 4096
	if g.ID.Kind == topology.Custom {
		rows *= 4 // nothing is known of its series, so everything must be learned
	}
	return TrainingSet{schema: g.Schema, capacity: rows / engine.WindowRows}
}

// Version is zero at first, and rises with each change.
func (s *TrainingSet) Version() int { return s.version }

// Merge adds episodes from another set, whose columns have the given names.
func (s *TrainingSet) Merge(names []string, episodes []Episode) {
	for _, e := range episodes {
		e.Columns = slices.Clone(e.Columns)
		fits := true
		for j, theirs := range e.Columns {
			ours := s.schema.Column(names[theirs])
			e.Columns[j], fits = uint16(ours), fits && ours >= 0
		}
		if fits {
			s.add(e.pack())
		}
	}
}

// Clear drops every episode.
func (s *TrainingSet) Clear() { s.remove(func(packedEpisode) bool { return true }) }

func (s *TrainingSet) rows() int { return len(s.episodes) * engine.WindowRows }

func (s *TrainingSet) span() float64 { return s.last - s.first }

func (s *TrainingSet) add(e packedEpisode) {
	if len(e.columns) == 0 || e.last <= e.first || s.has(&e) {
		return
	}
	s.episodes = append(s.episodes, e)
	s.include(&e)
	s.version++
	if len(s.episodes) > s.capacity {
		s.thin()
	}
}

// has reports whether an episode's rows are in the set already, as when history
// is read again after a restart.
func (s *TrainingSet) has(e *packedEpisode) bool {
	return e.first <= s.last && slices.ContainsFunc(s.episodes, func(kept packedEpisode) bool {
		return kept.first <= e.last && e.first <= kept.last && kept.entity == e.entity
	})
}

func (s *TrainingSet) include(e *packedEpisode) {
	if s.last == 0 {
		s.first = e.first
	}
	s.first, s.last = min(s.first, e.first), max(s.last, e.last)
}

func (s *TrainingSet) remove(unwanted func(packedEpisode) bool) {
	before := len(s.episodes)
	s.episodes, s.first, s.last = slices.DeleteFunc(s.episodes, unwanted), 0, 0
	s.version += before - len(s.episodes)
	for i := range s.episodes {
		s.include(&s.episodes[i])
	}
}

// thin frees an eighth of the capacity. It drops what is more than five weeks
// old, then episodes from where they lie thickest for their age. Each week's
// record for every column stays, so a rare peak is not forgotten.
func (s *TrainingSet) thin() {
	horizon := s.last - 5*week
	s.remove(func(e packedEpisode) bool { return e.last < horizon })
	slices.SortStableFunc(s.episodes, func(a, b packedEpisode) int { return cmp.Compare(a.first, b.first) })

	records := s.records()
	kept := make([]int, len(s.episodes))
	for i := range kept {
		kept[i] = i
	}
	for len(kept) > s.capacity*7/8 {
		// Drop the one that leaves the smallest hole in time, for its age.
		drop, smallest := 1, math.Inf(1)
		for k := 1; k < len(kept)-1; k++ {
			hole := s.episodes[kept[k+1]].first - s.episodes[kept[k-1]].first
			if hole /= s.last - s.episodes[kept[k]].first + 2*day; hole < smallest && !records[kept[k]] {
				drop, smallest = k, hole
			}
		}
		s.episodes[kept[drop]].values = nil
		kept = slices.Delete(kept, drop, drop+1)
	}
	s.remove(func(e packedEpisode) bool { return e.values == nil })
}

// records marks the episodes that hold a column's highest value of some week.
// The episodes must be in time order.
func (s *TrainingSet) records() []bool {
	type record struct {
		value  float32
		holder int // the episode's index plus one
	}
	var best [signals.MaxColumns]record
	holders := make([]bool, len(s.episodes)+1)
	weekOf := func(i int) int { return int(s.episodes[i].first / week) }
	for i, e := range s.episodes {
		for j, column := range e.columns {
			for _, x := range e.column(j) {
				if b := &best[column]; x > b.value || (b.holder == 0 && !nan.Is(x)) {
					*b = record{x, i + 1}
				}
			}
		}
		if i+1 == len(s.episodes) || weekOf(i+1) != weekOf(i) {
			for _, b := range best {
				holders[b.holder] = true
			}
			clear(best[:])
		}
	}
	return holders[1:]
}
