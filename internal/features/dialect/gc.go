package dialect

import (
	"maps"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/sample"
)

var (
	pauses          = into(sample.GCTime)
	youngPause      = collector(1, 1, 0)
	fullPause       = collector(1, 0, 1)
	cyclePause      = collector(1, 0, 0) // one of the several pauses of a concurrent cycle
	oldCyclePause   = append(collector(1, 0, 0), Term{Slot: Slot(sample.CyclePauseRate), Count: 1})
	youngConcurrent = collector(0, 1, 0)
	fullConcurrent  = collector(0, 0, 1)
)

// collectors says what the totals of each collector's MXBean mean.
var collectors = map[string][]Term{
	"G1 Young Generation": youngPause, "G1 Old Generation": fullPause,
	// Each marking cycle has two pauses, remark and cleanup.
	"G1 Concurrent GC": append(collector(1, 0, 0), Term{Slot: Slot(sample.MarkingRate), Count: 0.5}),

	"PS Scavenge": youngPause, "PS MarkSweep": fullPause,
	"Copy": youngPause, "MarkSweepCompact": fullPause,
	"ParNew": youngPause, "ConcurrentMarkSweep": fullPause,

	"ZGC": fullConcurrent, "ZGC Pauses": oldCyclePause, "ZGC Cycles": fullConcurrent,
	"ZGC Minor Pauses": cyclePause, "ZGC Minor Cycles": youngConcurrent,
	"ZGC Major Pauses": oldCyclePause, "ZGC Major Cycles": fullConcurrent,
	"Shenandoah Pauses": oldCyclePause, "Shenandoah Cycles": fullConcurrent,

	// Azul's C4
	"GPGC New": youngConcurrent, "GPGC New Cycles": youngConcurrent, "GPGC New Pauses": cyclePause,
	"GPGC Old": fullConcurrent, "GPGC Old Cycles": fullConcurrent, "GPGC Old Pauses": oldCyclePause,

	// OpenJ9
	"scavenge": youngPause, "global": fullPause,
	"partial gc": youngPause, "global garbage collect": fullPause,

	// Elasticsearch
	"young": youngPause, "old": fullPause,
}

// collector weighs a collector's time as pause time, and its count as young
// and as full collections.
func collector(pause, young, full float64) []Term {
	return []Term{
		{Slot: Slot(sample.GCTime), Value: pause},
		{Slot: Slot(sample.YoungGCRate), Count: young},
		{Slot: Slot(sample.FullGCRate), Count: full},
	}
}

// The actions of the JVM's notifications that are not one collector's own.
const (
	endOfMinor = "end of minor GC"
	endOfMajor = "end of major GC"
	endOfCycle = "end of GC cycle"
	endOfPause = "end of GC pause"
)

// notified selects for producers that time collections by the JVM's
// notifications. Unlike CMS's MXBean, these give the whole length of its cycles.
func notified(nameKey, actionKey, causeKey string) []selector {
	name, action, cause := attributes(nameKey), attributes(actionKey), attributes(causeKey)
	classes := cases{endOfMinor: youngPause, endOfMajor: fullPause, endOfCycle: fullConcurrent}
	maps.Copy(classes, collectors)
	return byClass(func(attrs pcommon.Map) string {
		collector := text(attrs, name)
		cms := collector == "ConcurrentMarkSweep"
		if !cms && collectors[collector] != nil {
			return collector
		}
		// A collection that stops the program has a cause of its own.
		action, cause := text(attrs, action), text(attrs, cause)
		background := cause == "No GC" || strings.HasPrefix(cause, "CMS ") || cms && cause == ""
		switch {
		case background && (action == endOfMajor || cms && action != endOfPause):
			return endOfCycle
		case cms:
			return collector
		}
		return action
	}, classes)
}

// collectorTimes and collectorCounts are for a producer whose times and counts
// are switched on separately, so that one says nothing of the other.
var collectorTimes, collectorCounts = func() (times, counts cases) {
	times, counts = cases{}, cases{}
	for name, terms := range collectors {
		for _, term := range terms {
			if term.Slot == Slot(sample.GCTime) {
				times[name] = append(times[name], term)
			} else {
				counts[name] = append(counts[name], Term{Slot: term.Slot, Value: term.Count})
			}
		}
	}
	return times, counts
}()
