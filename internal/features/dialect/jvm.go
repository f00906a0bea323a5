package dialect

import "github.com/foreshock/foreshock/internal/sample"

// A pool is the part that a memory pool plays.
type pool struct {
	heap bool
	// use is the feature that the pool's use counts towards. That of a pool
	// with no feature of its own is its area's total.
	use sample.Feature
	// overlaps marks a young pool whose maximum is memory that the old pool's
	// maximum covers already. Adding the two would overstate the heap limit.
	overlaps bool
}

var (
	eden           = pool{heap: true, use: sample.EdenUsed}
	survivor       = pool{heap: true, use: sample.SurvivorUsed}
	sharedEden     = pool{heap: true, use: sample.EdenUsed, overlaps: true}
	sharedSurvivor = pool{heap: true, use: sample.SurvivorUsed, overlaps: true}
	old            = pool{heap: true, use: sample.OldUsed}
	codeCache      = pool{use: sample.CodeCacheUsed}
	metaspace      = pool{use: sample.MetaspaceUsed}
	otherNonHeap   = pool{use: sample.NonHeapUsed}
)

var areas = map[string]pool{
	"heap":     {heap: true, use: sample.HeapUsed},
	"non_heap": otherNonHeap, "nonheap": otherNonHeap, "non-heap": otherNonHeap,
}

var pools = map[string]pool{
	"G1 Eden Space": sharedEden, "G1 Survivor Space": sharedSurvivor, "G1 Old Gen": old,
	"PS Eden Space": eden, "PS Survivor Space": survivor, "PS Old Gen": old,
	"Eden Space": eden, "Survivor Space": survivor, "Tenured Gen": old,
	"Par Eden Space": eden, "Par Survivor Space": survivor, "CMS Old Gen": old,
	"ZHeap": old, "ZGC Young Generation": sharedEden, "ZGC Old Generation": old,
	"Shenandoah": old, "Shenandoah Young Gen": sharedEden, "Shenandoah Old Gen": old,

	"Metaspace": metaspace, "Compressed Class Space": {use: sample.ClassSpaceUsed},
	"Code Cache": codeCache, "CodeCache": codeCache,
	"CodeHeap 'non-nmethods'":          codeCache,
	"CodeHeap 'profiled nmethods'":     codeCache,
	"CodeHeap 'non-profiled nmethods'": codeCache,

	// OpenJ9
	"nursery-allocate": sharedEden, "nursery-survivor": sharedSurvivor,
	"tenured": old, "tenured-SOA": old, "tenured-LOA": old,
	"balanced-eden": sharedEden, "balanced-survivor": sharedSurvivor, "balanced-old": old,
	"balanced-reserved": {heap: true, use: sample.HeapUsed, overlaps: true},
	"JIT code cache":    codeCache, "JIT data cache": otherNonHeap,
	"class storage": metaspace, "miscellaneous non-heap storage": otherNonHeap,

	// Elasticsearch
	"young": sharedEden, "survivor": sharedSurvivor, "old": old,
}

func (p pool) used() []Term {
	total := sample.NonHeapUsed
	if p.heap {
		total = sample.HeapUsed
	}
	if p.use == total {
		return into(total)
	}
	return into(total, p.use)
}

func (p pool) committed() []Term {
	switch {
	case p.use == sample.EdenUsed:
		return into(sample.HeapCommitted, sample.EdenCommitted)
	case p.heap:
		return into(sample.HeapCommitted)
	}
	return nil
}

func (p pool) limit() []Term {
	switch {
	case p == old:
		return into(sample.HeapLimit, sample.OldLimit)
	case p == metaspace:
		return into(sample.MetaspaceLimit)
	case p.heap && !p.overlaps:
		return into(sample.HeapLimit)
	}
	return nil
}

func (p pool) afterGC() []Term {
	if p == old {
		return into(sample.OldAfterGC)
	}
	return nil
}

func byPool(key string, names map[string]pool, terms func(pool) []Term) selector {
	s := selector{key, map[string][]Term{}}
	for name, p := range names {
		s.terms[name] = terms(p)
	}
	return s
}

func poolsBy(key string, terms func(pool) []Term) []selector {
	return []selector{byPool(key, pools, terms)}
}

func areasBy(key string, terms func(pool) []Term) []selector {
	return []selector{byPool(key, areas, terms)}
}

// poolsOrAreas selects by pool, and for an unknown pool by its area.
func poolsOrAreas(poolKey, areaKey string, terms func(pool) []Term) []selector {
	return append(poolsBy(poolKey, terms), areasBy(areaKey, terms)...)
}

func direct(key string) []selector { return by(key, cases{"direct": into(sample.DirectUsed)}) }

var requests = []Term{
	{Slot: Slot(sample.Requests), Count: 1},
	{Slot: Slot(sample.RequestTime), Value: 1},
}

var (
	pauses          = into(sample.GCTime)
	youngPause      = collector(1, 1, 0)
	fullPause       = collector(1, 0, 1)
	cyclePause      = collector(1, 0, 0) // one of the several pauses of a concurrent cycle
	oldCyclePause   = append(collector(1, 0, 0), Term{Slot: Slot(sample.CyclePauseRate), Count: 1})
	youngConcurrent = collector(0, 1, 0)
	fullConcurrent  = collector(0, 0, 1)
)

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

// gcActions serve where the collector is not named.
var gcActions = cases{"end of minor GC": youngPause, "end of major GC": fullPause}

var threadStates = cases{
	"runnable": threadState(1, 0, 0), "RUNNABLE": threadState(1, 0, 0),
	"blocked": threadState(0, 1, 0), "BLOCKED": threadState(0, 1, 0),
	"waiting": threadState(0, 0, 1), "WAITING": threadState(0, 0, 1),
	"timed_waiting": threadState(0, 0, 0),
}

func threadState(runnable, blocked, waiting float64) []Term {
	return []Term{
		{Slot: Slot(sample.Threads), Value: 1},
		{Slot: Slot(sample.ThreadsRunnable), Value: runnable},
		{Slot: Slot(sample.ThreadsBlocked), Value: blocked},
		{Slot: Slot(sample.ThreadsWaiting), Value: waiting},
	}
}
