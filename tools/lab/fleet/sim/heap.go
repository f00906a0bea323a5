package sim

import "math"

// A collector is one of HotSpot's, with the names that it goes by.
type collector struct {
	name                string
	eden, survivor, old string // pools; ZGC has only the last
	young, full         string // MXBeans; ZGC's count its pauses and its cycles
	oldShare            float64
	youngPause          float64 // seconds, for a small heap
	fullPause           float64 // seconds per GiB that is live
	threaded            bool
}

var (
	g1       = collector{"g1", "G1 Eden Space", "G1 Survivor Space", "G1 Old Gen", "G1 Young Generation", "G1 Old Generation", 1, 0.007, 1.6, true}
	parallel = collector{"parallel", "PS Eden Space", "PS Survivor Space", "PS Old Gen", "PS Scavenge", "PS MarkSweep", 2.0 / 3, 0.005, 1.3, true}
	serial   = collector{"serial", "Eden Space", "Survivor Space", "Tenured Gen", "Copy", "MarkSweepCompact", 2.0 / 3, 0.009, 1.8, false}
	zgc      = collector{name: "zgc", old: "ZHeap", young: "ZGC Pauses", full: "ZGC Cycles", oldShare: 1}
)

const (
	gcOverhead = 0.04 // of the heap, in native memory
	markCost   = 1.2  // CPU seconds of concurrent work per GiB that is live
	g1Reserve  = 0.1
	mostPaused = 0.95 // of a step
)

// A timer is a count of things and their total length.
type timer struct{ count, seconds float64 }

func (t *timer) add(count, each float64) { t.count, t.seconds = t.count+count, t.seconds+count*each }

type heap struct {
	*collector
	size, oldLimit float64

	eden, edenSize, survivor float64
	tenured, garbage         float64 // the old generation's live and dead
	afterGC                  float64 // 0 until the old generation is collected
	touched                  float64 // the most that was ever in use, which stays resident
	allocated                float64 // as Micrometer counts it, at each collection

	youngs, fulls, remarks timer
	untilMixed             int     // young collections until a marking's garbage is reclaimed; 0 outside a cycle
	sinceCycle             float64 // seconds
	overrun                float64 // of a pause into the next step

	// Of the latest step.
	stopped float64 // the share of it in which the program could not run
	cpu     float64
}

// demand is what a program asks of its heap in one step.
type demand struct {
	dt, live, allocated, promoted float64
	explicit                      bool // System.gc()
}

func (h *heap) old() float64 { return h.tenured + h.garbage }

func (h *heap) step(d dice, r *release, cpus float64, in demand) {
	in.live = min(in.live, 0.995*h.oldLimit)
	if h.collector == &zgc {
		h.cycle(d, cpus, in)
	} else {
		h.collect(d, r, cpus, in)
	}
	h.touched = min(h.size, max(h.touched, h.old()+h.eden+h.survivor))
	if r.pretouch {
		h.touched = h.size
	}
}

// collect runs a generational collector, one collection at a time.
func (h *heap) collect(d dice, r *release, cpus float64, in demand) {
	threads := 1.0
	if h.threaded {
		threads = cpus
	}
	noise, promotedShare := d.jitter(0.15), in.promoted/max(in.allocated, 1)*d.jitter(0.25)
	fullPause := (0.03 + h.fullPause*in.live/gib/math.Sqrt(threads)) * noise
	paused, marked := h.overrun, 0.0
	full := func() {
		h.tenured, h.garbage, h.afterGC, h.untilMixed = in.live, 0, in.live, 0
		h.fulls.add(1, fullPause)
		paused += fullPause
	}
	if h.edenSize == 0 {
		h.resizeEden(r)
	}
	h.eden += in.allocated
	for h.eden >= h.edenSize && paused < mostPaused*in.dt {
		h.eden, h.allocated = h.eden-h.edenSize, h.allocated+h.edenSize
		promoted := h.edenSize * promotedShare
		if h.collector == &g1 { // a squeezed eden gives objects less time to die
			promoted = min(promoted*r.edenShare*h.size/h.edenSize, h.edenSize/2)
		}
		h.garbage += promoted + max(0, h.tenured-in.live)
		h.tenured, h.survivor = in.live, min(h.edenSize*0.015*noise+promoted, h.size/30)
		h.touched = max(h.touched, h.old()+h.edenSize+h.survivor)
		if h.old() > 0.975*h.oldLimit {
			full()
		} else {
			pause := (h.youngPause + 2*h.survivor/gib/threads) * noise
			h.youngs.add(1, pause)
			paused += pause
			if h.collector == &g1 && h.mark(d, r) {
				h.remarks.add(2, pause/2)
				paused, marked = paused+pause, marked+markCost*in.live/gib
			}
		}
		h.resizeEden(r)
	}
	if in.explicit {
		full()
		h.eden = 0
	}
	h.eden = math.Mod(h.eden, h.edenSize)
	h.stopped, h.overrun = min(mostPaused, paused/in.dt), max(0, paused-mostPaused*in.dt)
	h.cpu = h.stopped*threads*0.85 + min(marked/in.dt, max(0.5, cpus/4))
}

// mark advances G1's concurrent cycle by a young collection, and reports whether one began.
func (h *heap) mark(d dice, r *release) (began bool) {
	switch {
	case h.untilMixed > 1:
		h.untilMixed--
	case h.untilMixed == 1: // mixed collections leave what is not worth copying
		h.untilMixed, h.garbage = 0, min(h.garbage*d.between(0.3, 0.9), h.size*d.between(0.01, 0.05))
		h.afterGC = h.old()
	case h.old() > r.markAt*h.size:
		h.untilMixed = 3 + d.IntN(6)
		return true
	}
	return false
}

func (h *heap) resizeEden(r *release) {
	if h.collector == &g1 {
		h.edenSize = clamp((1-g1Reserve)*h.size-h.old(), 0.02*h.size, r.edenShare*h.size)
	} else {
		h.edenSize = min(r.edenShare*h.size, h.edenLimit())
	}
}

// edenLimit is what two survivor spaces leave of a fixed young generation.
func (h *heap) edenLimit() float64 { return 0.8 * (h.size - h.oldLimit) }

// cycle runs ZGC, which hardly pauses. Threads stall when they allocate faster than it frees.
func (h *heap) cycle(d dice, cpus float64, in demand) {
	const proactive = 5 * minute
	threads := max(1, cpus/2)
	length := (0.02 + markCost*in.live/gib/threads) * d.jitter(0.1)
	free := h.size - in.live
	floating := min(in.allocated/in.dt*length, free/2) // allocated while a cycle runs, and so kept
	room := 0.8*free - floating

	h.allocated += in.allocated
	h.garbage += in.allocated + max(0, h.tenured-in.live)
	h.tenured, h.sinceCycle = in.live, h.sinceCycle+in.dt
	wanted := math.Floor(h.garbage / room)
	if wanted > 0 {
		h.touched = max(h.touched, in.live+floating+room)
		h.garbage -= wanted * room
	} else if in.explicit || h.sinceCycle > proactive {
		wanted, h.garbage = 1, 0
	}
	cycles := min(wanted, math.Ceil(in.dt/length))
	if cycles > 0 {
		h.sinceCycle, h.afterGC = 0, in.live+floating+min(0.1*free, h.size*d.between(0, 0.02))
		h.fulls.add(cycles, length)
		h.youngs.add(3*cycles, 2e-5)
	}
	h.eden = floating
	h.stopped, h.cpu = min(mostPaused, 1-(cycles+1)/(wanted+1)), min(1, cycles*length/in.dt)*threads*0.8
}
