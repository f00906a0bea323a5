package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

const (
	episodeRows = detectors.MaxHistory + 1
	memoryRows  = 4096

	day  = 24 * 60 * 60
	week = 7 * day
)

// memory is a bounded set of healthy episodes that reaches back for weeks.
// Episodes are never changed, so a copy of the list is a snapshot.
type memory struct {
	habits      verdict.Habits
	capacity    int
	episodes    []episode
	first, last float64 // the times that they span
}

func (m *memory) rows() int { return len(m.episodes) * episodeRows }

func (m *memory) span() float64 { return m.last - m.first }

func (m *memory) add(e episode) {
	if len(e.columns) == 0 || e.last <= e.first || m.has(&e) {
		return
	}
	m.episodes = append(m.episodes, e)
	m.include(&e)
	if len(m.episodes) > m.capacity {
		m.thin()
	}
}

// has reports whether an episode's rows are in memory already, as when history
// is read again after a restart.
func (m *memory) has(e *episode) bool {
	return e.first <= m.last && slices.ContainsFunc(m.episodes, func(kept episode) bool {
		return kept.first <= e.last && e.first <= kept.last && kept.entity == e.entity
	})
}

func (m *memory) include(e *episode) {
	if m.last == 0 {
		m.first = e.first
	}
	m.first, m.last = min(m.first, e.first), max(m.last, e.last)
}

func (m *memory) remove(unwanted func(episode) bool) {
	m.episodes, m.first, m.last = slices.DeleteFunc(m.episodes, unwanted), 0, 0
	for i := range m.episodes {
		m.include(&m.episodes[i])
	}
}

// thin frees an eighth of the capacity. It drops what is more than five weeks
// old, then episodes from where they lie thickest for their age. Each week's
// record for every column stays, so a rare peak is not forgotten.
func (m *memory) thin() {
	horizon := m.last - 5*week
	m.remove(func(e episode) bool { return e.last < horizon })
	slices.SortStableFunc(m.episodes, func(a, b episode) int { return cmp.Compare(a.first, b.first) })

	records := m.records()
	kept := make([]int, len(m.episodes))
	for i := range kept {
		kept[i] = i
	}
	for len(kept) > m.capacity*7/8 {
		drop, smallest := 1, math.Inf(1)
		for k := 1; k < len(kept)-1; k++ {
			hole := m.episodes[kept[k+1]].first - m.episodes[kept[k-1]].first
			if hole /= m.last - m.episodes[kept[k]].first + 2*day; hole < smallest && !records[kept[k]] {
				drop, smallest = k, hole
			}
		}
		m.episodes[kept[drop]].values = nil
		kept = slices.Delete(kept, drop, drop+1)
	}
	m.remove(func(e episode) bool { return e.values == nil })
}

// records marks the episodes that hold a column's highest value of some week.
// The episodes must be in time order.
func (m *memory) records() []bool {
	type record struct {
		value  float32
		holder int // the episode's index plus one
	}
	var best [signals.MaxColumns]record
	holders := make([]bool, len(m.episodes)+1)
	weekOf := func(i int) int { return int(m.episodes[i].first / week) }
	for i, e := range m.episodes {
		for j, column := range e.columns {
			for _, x := range e.column(j) {
				if b := &best[column]; x > b.value || (b.holder == 0 && !absent(x)) {
					*b = record{x, i + 1}
				}
			}
		}
		if i+1 == len(m.episodes) || weekOf(i+1) != weekOf(i) {
			for _, b := range best {
				holders[b.holder] = true
			}
			clear(best[:])
		}
	}
	return holders[1:]
}
