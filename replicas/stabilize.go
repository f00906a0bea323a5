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
// change, so that a large step is taken soon and a small one late.
func (n *needs) shrink(count int, now time.Time, patience time.Duration, thrifty bool) int {
	worth := 0.0
	if thrifty {
		worth = patience.Seconds() * (2 + 0.4*float64(count))
	}
	for i, lower := range slices.Backward(*n) {
		if enough := now.Sub(lower.since); lower.count < count && enough >= patience && enough.Seconds()*float64(count-lower.count) >= worth {
			*n = slices.Delete(*n, 0, i)
			return lower.count
		}
	}
	return count
}
