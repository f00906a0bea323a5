package learning

import (
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

// circumstances are the columns whose change outdates what was learned before,
// each with the seconds that it takes to learn enough of what follows. Another
// heap has other peaks at once. Another release is mostly the same, and is given
// time to meet the day's load.
var circumstances = [...]struct {
	column signals.Signal
	after  float64
}{{signals.OldLimit, hour}, {signals.MemoryLimit, hour}, {signals.Release, 2 * day}}

// retire drops the episodes of releases and limits that no replica has any longer,
// and reports whether there were any.
func (s *TrainingSet) retire() bool {
	if s.schema.AllCustom() {
		return false
	}
	before := len(s.episodes)
	for _, c := range circumstances {
		var current []float32
		for i := range s.episodes {
			if e := &s.episodes[i]; e.last > s.last-c.after && !slices.Contains(current, e.value(c.column)) {
				current = append(current, e.value(c.column))
			}
		}
		s.remove(func(e packedEpisode) bool {
			was := e.value(c.column)
			return was != 0 && !slices.Contains(current, was) && !slices.Contains(current, 0)
		})
	}
	return len(s.episodes) < before
}

// value returns a signal's first value in the episode, or zero.
func (p *packedEpisode) value(s signals.Signal) float32 {
	if j := slices.Index(p.columns, uint16(s)); j >= 0 && !nan.Is(p.column(j)[0]) {
		return p.column(j)[0]
	}
	return 0
}
