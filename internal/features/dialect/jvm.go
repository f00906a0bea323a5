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
	// restated marks an old pool whose figure after collection is taken after
	// young ones too, and so includes its garbage.
	restated bool
	// sharesCycles marks an old pool whose collector counts young cycles with old.
	sharesCycles bool
	// whole marks the only pool of a heap.
	whole bool
	// mapped marks ZGC's pools, which are shared memory.
	mapped bool
}

var (
	eden           = pool{heap: true, use: sample.EdenUsed}
	survivor       = pool{heap: true, use: sample.SurvivorUsed}
	sharedEden     = pool{heap: true, use: sample.EdenUsed, overlaps: true}
	sharedSurvivor = pool{heap: true, use: sample.SurvivorUsed, overlaps: true}
	old            = pool{heap: true, use: sample.OldUsed}
	wholeHeap      = pool{heap: true, use: sample.OldUsed, whole: true}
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
	"ZHeap":                {heap: true, use: sample.OldUsed, whole: true, mapped: true},
	"ZGC Young Generation": {heap: true, use: sample.EdenUsed, overlaps: true, mapped: true},
	"ZGC Old Generation":   {heap: true, use: sample.OldUsed, restated: true, mapped: true},
	"Shenandoah":           wholeHeap, "Shenandoah Young Gen": sharedEden,
	"Shenandoah Old Gen": {heap: true, use: sample.OldUsed, restated: true, sharesCycles: true},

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
	switch {
	case p.use == total:
		return into(total)
	case p.sharesCycles:
		return append(into(total, p.use), Term{Slot: sharedCycles, Tally: true})
	}
	return into(total, p.use)
}

func (p pool) committed() []Term {
	switch {
	case p.mapped:
		p.mapped = false
		return append(p.committed(), into(sample.HeapMapped)...)
	case p.use == sample.EdenUsed:
		return into(sample.HeapCommitted, sample.EdenCommitted)
	case p.heap:
		return into(sample.HeapCommitted)
	case p == metaspace:
		return into(sample.MetaspaceCommitted)
	}
	return nil
}

func (p pool) limit() []Term {
	switch {
	case p.use == sample.OldUsed:
		return into(sample.HeapLimit, sample.OldLimit)
	case p == metaspace:
		return into(sample.MetaspaceLimit)
	case p == codeCache:
		return into(sample.CodeCacheLimit)
	case p.heap && !p.overlaps:
		return into(sample.HeapLimit)
	}
	return nil
}

func (p pool) afterGC() []Term {
	if p.use == sample.OldUsed {
		return []Term{{Slot: Slot(sample.OldAfterGC), Value: 1, Reclaimed: p.restated}}
	}
	return nil
}

// allocated leaves out the pools that objects are only moved to.
func (p pool) allocated() []Term {
	if p.use == sample.EdenUsed || p.whole {
		return into(sample.Allocation)
	}
	return nil
}

func byPool(key string, names map[string]pool, terms func(pool) []Term) selector {
	s := selector{key: key, terms: cases{}}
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
