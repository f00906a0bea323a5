package distribution

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// PaceGarbageCollection sets the process's GC percent by the size of its heap,
// until ctx ends. Most of a gateway's heap lives for good, so Go's habit of
// letting it double buys little.
func PaceGarbageCollection(ctx context.Context) {
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 0
	for {
		metrics.Read(live)
		if wanted := gcPercent(live[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// gcPercent gives garbage a room that grows with the root of the live heap.
func gcPercent(live uint64) int {
	const small, most, least = 32 << 20, 50, 10 // a heap up to which the percent is at its most
	return max(int(most*math.Sqrt(small/float64(max(live, small)))), least)
}
