package learning

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

func TestWhatNoReplicaHasAnyLongerIsRetired(t *testing.T) {
	type episode struct {
		hoursAgo float64
		value    float32
	}
	unknown := float32(math.NaN())
	for name, c := range map[string]struct {
		column   signals.Signal
		episodes []episode
		kept     int // the newest so many
	}{
		"the same heap":               {signals.OldLimit, []episode{{500, 1}, {0, 1}}, 2},
		"another heap":                {signals.OldLimit, []episode{{6, 1}, {5, 1}, {4, 2}, {0, 2}}, 2},
		"another memory limit":        {signals.MemoryLimit, []episode{{5, 1}, {0, 2}}, 1},
		"two heaps side by side":      {signals.OldLimit, []episode{{50, 1}, {0.2, 1}, {0, 2}}, 3},
		"a limit that was unknown":    {signals.MemoryLimit, []episode{{50, unknown}, {0, 2}}, 2},
		"a limit that is now unknown": {signals.MemoryLimit, []episode{{50, 1}, {0, unknown}}, 2},
		"a release of this morning":   {signals.Release, []episode{{50, 1}, {6, 1}, {0, 2}}, 3},
		"a release of last week":      {signals.Release, []episode{{170, 1}, {160, 2}, {0, 2}}, 2},
		"a release rolled back":       {signals.Release, []episode{{170, 2}, {160, 1}, {0, 1}}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			set := TrainingSet{schema: signals.NewSchema(topology.JVM), capacity: 100}
			var times []float64
			for _, e := range c.episodes {
				last := 1e9 - e.hoursAgo*hour
				times = append(times, last)
				set.Merge([]string{c.column.String()}, []Episode{{First: last - 60, Last: last, Columns: []uint16{0}, Values: []float32{e.value, e.value}}})
			}
			assert.Equal(t, c.kept < len(times), set.retire())
			var kept []float64
			for _, e := range set.episodes {
				kept = append(kept, e.last)
			}
			assert.Equal(t, times[len(times)-c.kept:], kept)
		})
	}
}
