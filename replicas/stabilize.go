package replicas

import (
	"slices"
	"time"
)

// needs remembers for how long each count would have been enough. Later
// entries are for lower counts, and for shorter times.
type needs []need

type need struct {
	count int
	since time.Time
}

func (n *needs) add(count int, now time.Time) {
	since := now
	for last := len(*n) - 1; last >= 0 && (*n)[last].count <= count; last-- {
		since, *n = (*n)[last].since, (*n)[:last]
	}
	*n = append(*n, need{count, since})
}

// shrink returns the lowest count that has been enough for patience. If
// thrifty, the surplus replicas must also have cost enough to be worth a
// change, so that a large step is taken soon and a small one late. Each step
// down that was lately undone makes a change dearer.
func (n *needs) shrink(count int, now time.Time, patience time.Duration, thrifty bool, undone float64) int {
	worth := 0.0
	if thrifty {
		worth = patience.Seconds() * (2 + 0.4*float64(count) + 2*undone)
	}
	for i, lower := range slices.Backward(*n) {
		if enough := now.Sub(lower.since); lower.count < count && enough >= patience && enough.Seconds()*float64(count-lower.count) >= worth {
			*n = slices.Delete(*n, 0, i)
			return lower.count
		}
	}
	return count
}

// regret counts the steps down that were soon undone, as when spikes of CPU come and go.
type regret struct {
	undone          float64 // fades in about half a day
	shrank, updated time.Time
}

func (r *regret) note(before, after int, now time.Time) {
	const soon, memory = time.Hour, 12 * time.Hour
	r.undone, r.updated = r.undone*(1-weight(now.Sub(r.updated), memory)), now
	switch {
	case after < before:
		r.shrank = now
	case after > before && now.Sub(r.shrank) < soon:
		r.undone, r.shrank = r.undone+1, time.Time{}
	}
}
