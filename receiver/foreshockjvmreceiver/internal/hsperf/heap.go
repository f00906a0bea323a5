package hsperf

import "strings"

// heapKind is how one garbage collector lays out and names its heap.
type heapKind struct {
	pools func(counters) []Pool
	// collectors are the MXBean names of sun.gc.collector.0, 1 and 2.
	collectors [len(collectorCounters)]string
}

func recognizeHeap(c counters) heapKind {
	type names = [len(collectorCounters)]string
	policy := c.text("sun.gc.policy.name")
	first, third := c.text("sun.gc.collector.0.name"), c.text("sun.gc.collector.2.name")

	switch {
	case policy == "GarbageFirst":
		return heapKind{g1Pools, names{"G1 Young Generation", "G1 Old Generation", "G1 Concurrent GC"}}
	case policy == "ParScav:MSC":
		return heapKind{parallelPools, names{"PS Scavenge", "PS MarkSweep"}}
	case policy == "Copy:MSC":
		return heapKind{copyingPools("", "Tenured Gen"), names{"Copy", "MarkSweepCompact"}}
	case policy == "ParNew:MSC":
		return heapKind{copyingPools("Par ", "Tenured Gen"), names{"ParNew", "MarkSweepCompact"}}
	case policy == "Copy:CMS":
		return heapKind{copyingPools("", "CMS Old Gen"), names{"Copy", "ConcurrentMarkSweep"}}
	case policy == "ParNew:CMS":
		return heapKind{copyingPools("Par ", "CMS Old Gen"), names{"ParNew", "ConcurrentMarkSweep"}}
	case strings.HasPrefix(first, "ZGC"):
		return heapKind{generationalZPools, names{0: "ZGC Minor Pauses", 2: "ZGC Major Pauses"}}
	case strings.HasPrefix(third, "Z"):
		return heapKind{onePool("ZHeap"), names{2: "ZGC Pauses"}}
	case strings.HasPrefix(first, "Shenandoah"):
		// Its counters add concurrent phases to pauses, so they match no MXBean.
		return heapKind{pools: onePool("Shenandoah")}
	case c.has(oldSpace.used):
		return heapKind{pools: onePool("Heap")}
	default:
		return heapKind{pools: func(counters) []Pool { return nil }}
	}
}
