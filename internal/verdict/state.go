package verdict

import (
	"math"

	"github.com/foreshock/foreshock/internal/signals"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Save writes the judge's warning and what it recalls of the process to dst.
func (j *Judge) Save(dst *modelstore.Entity, window int) {
	dst.Warning, dst.Since, dst.Alarmed = string(j.warning), j.since, j.lastAlarm
	dst.Usual, dst.Mature = j.past.lastUsual, j.past.mature
	for signal, samples := range j.past.normal {
		if int(samples) >= window/2 {
			dst.Normal = append(dst.Normal, signals.Signal(signal).String())
		}
	}
}

// Resume takes up what Save wrote of the same process.
func (j *Judge) Resume(saved *modelstore.Entity) {
	j.warning, j.since, j.lastAlarm = Cause(saved.Warning), saved.Since, saved.Alarmed
	j.past.lastUsual, j.past.mature = saved.Usual, saved.Mature
	for _, name := range saved.Normal {
		if signal, ok := signals.Named(name); ok {
			j.past.normal[signal] = math.MaxInt16
		}
	}
}
