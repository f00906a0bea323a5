package sidecar

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// PaceGarbageCollection sets the process's GC percent by the size of its heap,
// until ctx ends. Go's habit of letting the heap double suits a sidecar, but
// most of a gateway's heap lives for good.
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
	const doubles, least = 8 << 20, 10 // the largest heap that may double, and the percent of a huge one
	return max(int(100*math.Sqrt(doubles/float64(max(live, doubles)))), least)
}
