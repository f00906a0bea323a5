package engine

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Health says what may be learned from an entity's latest sample.
type Health struct {
	// Healthy says that the newest row of its window may be learned.
	Healthy bool
	// WindowReady says that its last WindowRows rows are all healthy, and that
	// none of them has been learned yet.
	WindowReady bool
	// Novel says of a ready window that the detector does not describe it well.
	Novel bool
	// Withheld is the signals of a ready window that are not to be learned.
	Withheld signals.Set
	// FaultSince is set when a warning begins. From that time on, rows that
	// were called healthy may not have been.
	FaultSince time.Time
}

// novelScore is the score above which the detector does not describe a healthy row well.
const novelScore = 1

// streak counts an entity's healthy rows since its window was last ready.
type streak struct {
	rows     int
	novel    bool
	withheld signals.Set
}

// assess works out the entity's Health from the verdict on its latest sample.
func (ent *Entity) assess(v *verdict.Verdict) {
	ent.Health = Health{Healthy: v.Healthy && ent.Window.length > 0, FaultSince: v.Onset}
	if !ent.Health.Healthy {
		ent.streak = streak{}
		return
	}
	ent.streak = streak{ent.streak.rows + 1, ent.streak.novel || v.Withheld == 0 && ent.Result.Score > novelScore, ent.streak.withheld | v.Withheld}
	if ent.streak.rows == WindowRows {
		ent.Health.WindowReady, ent.Health.Novel, ent.Health.Withheld = true, ent.streak.novel, ent.streak.withheld
		ent.streak = streak{}
	}
}
