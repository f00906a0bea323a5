package verdict

import (
	"slices"
	"time"
)

// Habits recalls a workload's bouts of unusual activity that passed by
// themselves. A nightly job or an index merge looks like a fault the first
// time, but must not wake anyone for ever. Its zero value is ready.
type Habits struct{ bouts []bout }

// bout is a stretch of alarms about activity, as opposed to a stock.
type bout struct {
	from, to time.Time
	peak     float32 // score
}

func (c Cause) canBeHabit() bool { return c == CPUSpin || c == Slowdown || c == Unknown }

const (
	longestHabit  = 4 * time.Hour
	habitLifetime = 8 * day * time.Second
)

// add notes a bout that has passed. What several replicas did at once is one bout.
func (h *Habits) add(b bout) {
	const most = 32
	if b.to.Sub(b.from) > longestHabit {
		return
	}
	h.bouts = slices.DeleteFunc(h.bouts, func(old bout) bool {
		overlaps := !old.from.After(b.to) && !b.from.After(old.to)
		if overlaps && old.from.Before(b.from) {
			b.from = old.from
		}
		if overlaps {
			b.peak = max(b.peak, old.peak)
		}
		return overlaps || b.to.Sub(old.to) > habitLifetime
	})
	h.bouts = append(h.bouts[max(len(h.bouts)+1-most, 0):], b)
}

// excuse reports whether a bout in progress is so far no worse than one at the
// same time of an earlier day, or than two at any time.
func (h *Habits) excuse(b bout) bool {
	const leeway, punctual, fullDay = 1.5, 30 * time.Minute, day * time.Second
	alike := 0
	for _, old := range h.bouts {
		if !old.to.Before(b.from) || b.peak > leeway*old.peak || b.to.Sub(b.from).Seconds() > leeway*old.to.Sub(old.from).Seconds() {
			continue
		}
		ago := b.from.Sub(old.from)
		if alike++; alike == 2 || (ago > fullDay/2 && (ago-ago.Round(fullDay)).Abs() <= punctual) {
			return true
		}
	}
	return false
}
