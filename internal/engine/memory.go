package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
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
	episodes    []modelstore.Episode
	first, last float64 // the times that they span
}

func (m *memory) rows() int { return len(m.episodes) * episodeRows }

func (m *memory) span() float64 { return m.last - m.first }

// episode copies a full history, less the columns in which it has nothing.
func (h *history) episode(entity string) modelstore.Episode {
	e := modelstore.Episode{Entity: entity, First: h.times[h.index(episodeRows-1)], Last: h.times[h.newest]}
	for column := range h.width {
		for age := range episodeRows {
			if !absent(h.row(age).at(column)) {
				e.Columns = append(e.Columns, uint16(column))
				break
			}
		}
	}
	e.Values = make([]float32, 0, episodeRows*len(e.Columns))
	for age := episodeRows - 1; age >= 0; age-- {
		for _, column := range e.Columns {
			e.Values = append(e.Values, h.row(age).at(int(column)))
		}
	}
	return e
}

func (m *memory) add(episodes ...modelstore.Episode) {
	for _, e := range episodes {
		if len(e.Columns) == 0 || e.Last <= e.First || m.has(&e) {
			continue
		}
		m.episodes = append(m.episodes, e)
		m.include(&e)
	}
	if len(m.episodes) > m.capacity {
		m.thin()
	}
}

// has reports whether an episode's rows are in memory already, as when history
// is read again after a restart.
func (m *memory) has(e *modelstore.Episode) bool {
	return e.First <= m.last && slices.ContainsFunc(m.episodes, func(kept modelstore.Episode) bool {
		return kept.First <= e.Last && e.First <= kept.Last && kept.Entity == e.Entity
	})
}

func (m *memory) include(e *modelstore.Episode) {
	if m.last == 0 {
		m.first = e.First
	}
	m.first, m.last = min(m.first, e.First), max(m.last, e.Last)
}

func (m *memory) remove(unwanted func(modelstore.Episode) bool) {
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
	m.remove(func(e modelstore.Episode) bool { return e.Last < horizon })
	slices.SortStableFunc(m.episodes, func(a, b modelstore.Episode) int { return cmp.Compare(a.First, b.First) })

	records := m.records()
	kept := make([]int, len(m.episodes))
	for i := range kept {
		kept[i] = i
	}
	for len(kept) > m.capacity*7/8 {
		drop, smallest := 1, math.Inf(1)
		for k := 1; k < len(kept)-1; k++ {
			hole := m.episodes[kept[k+1]].First - m.episodes[kept[k-1]].First
			if hole /= m.last - m.episodes[kept[k]].First + 2*day; hole < smallest && !records[kept[k]] {
				drop, smallest = k, hole
			}
		}
		m.episodes[kept[drop]].Values = nil
		kept = slices.Delete(kept, drop, drop+1)
	}
	m.remove(func(e modelstore.Episode) bool { return e.Values == nil })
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
	weekOf := func(i int) int { return int(m.episodes[i].First / week) }
	for i, e := range m.episodes {
		for row := range slices.Chunk(e.Values, len(e.Columns)) {
			for j, x := range row {
				if b := &best[e.Columns[j]]; x > b.value || (b.holder == 0 && !absent(x)) {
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

// table lays a snapshot out as rows, joining the episodes that follow each
// other. It also returns the median step, in seconds.
func table(snapshot *modelstore.Memory) (t signals.Table, step float64) {
	episodes := slices.SortedStableFunc(slices.Values(snapshot.Episodes), func(a, b modelstore.Episode) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.First, b.First))
	})
	t = signals.Table{Names: snapshot.Names, Rows: kernel.Matrix{Cols: len(snapshot.Names)}}
	empty := slices.Repeat([]float32{float32(math.NaN())}, t.Rows.Cols)
	var steps []float64
	for i, e := range episodes {
		step := (e.Last - e.First) / float64(e.Rows()-1)
		steps = append(steps, step)
		if i == 0 || episodes[i-1].Entity != e.Entity || e.First-episodes[i-1].Last > 1.5*step {
			t.Runs = append(t.Runs, 0)
		}
		t.Runs[len(t.Runs)-1] += e.Rows()
		for r := range e.Rows() {
			t.Times = append(t.Times, e.First+float64(r)*step)
			t.Rows.Rows, t.Rows.Data = t.Rows.Rows+1, append(t.Rows.Data, empty...)
			row := t.Rows.Row(t.Rows.Rows - 1)
			for j, column := range e.Columns {
				row[column] = e.Values[r*len(e.Columns)+j]
			}
		}
	}
	slices.Sort(steps)
	return t, steps[len(steps)/2]
}
