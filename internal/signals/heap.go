package signals

import (
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// liveSet reads the old generation only when a collection has reclaimed it.
// In between, its growth is as likely garbage as a leak.
type liveSet struct {
	known bool
	bytes float64
	age   float64 // seconds since the heap held just that

	counted bool // whole collections of the old generation are

	old, afterGC float64 // in the previous sample

	// G1 reclaims over several collections, so a reading stays open until they
	// stop bringing the old generation down.
	open        bool
	lowest      float64
	lowestAge   float64
	cycles      float64 // of marking, since the reading opened
	collections float64 // young ones since then
	idle        float64 // young ones since the last sign of reclaiming
}

// observe takes in a sample and reports whether it completed a reading.
func (l *liveSet) observe(v *sample.Values, seconds float64) bool {
	old := v.First(sample.OldUsed, sample.HeapUsed)
	if math.IsNaN(old) {
		return false
	}
	l.age, l.lowestAge = l.age+seconds, l.lowestAge+seconds
	lowest := old
	reported := v[sample.OldAfterGC] > 0 && v[sample.OldAfterGC] != l.afterGC
	if reported {
		lowest, l.afterGC = min(old, v[sample.OldAfterGC]), v[sample.OldAfterGC]
	}
	// Where nothing announces G1's cycles, only a large fall gives one away.
	// Small ones come from short-lived humongous objects.
	// Past its initiating occupancy, though, G1 marks all the time and falls are
	// small. Where no collection is counted, they are all there is to go by.
	const largeFall, initiatingOccupancy = 0.25, 0.45
	fall := largeFall
	if !v.Has(sample.FullGCRate) && old > initiatingOccupancy*v[sample.OldLimit] {
		fall = 0
	}
	unannounced := !v.Has(sample.MarkingRate) && !v.Has(sample.OldAfterGC) && v.Has(sample.OldUsed) && old < (1-fall)*l.old
	marked := v[sample.MarkingRate] > 0
	if old < l.old {
		l.bytes = min(l.bytes, old)
	}
	l.old = old

	if v[sample.FullGCRate] > 0 {
		l.counted = true
		// Once a separate old generation is full, what is live spills into the young one.
		const full = 0.97
		if brim := full * v[sample.OldLimit]; lowest > brim && v.Has(sample.EdenUsed) {
			lowest = v[sample.HeapUsed]
		} else if min(lowest, l.bytes) > brim {
			return false // and out of sight
		}
		l.complete(lowest, 0)
		return true
	}
	// ZGC's counters in hsperfdata show a cycle's pauses but not its end, so time must tell.
	if v.Has(sample.CyclePauseRate) && !l.counted {
		const secondsPerBeat = 5
		return l.settle(lowest, seconds/secondsPerBeat, 0, v[sample.CyclePauseRate] > 0, false)
	}

	young, cycles := 1.0, 0.0
	if v.Has(sample.YoungGCRate) {
		young = math.Round(v[sample.YoungGCRate] * seconds)
	}
	if v.Has(sample.MarkingRate) {
		cycles = v[sample.MarkingRate] * seconds // half for each of a cycle's two pauses
	}
	// With marking announced, the JVM's own figure changes at its pauses too, and proves nothing more.
	return l.settle(lowest, young, cycles, marked || unannounced || (reported && !v.Has(sample.MarkingRate)), reported)
}

// settle follows a concurrent collector from the first sign of a cycle until it
// has reclaimed what it will. Its clock is young collections.
func (l *liveSet) settle(lowest, young, cycles float64, active, reported bool) (completed bool) {
	// No cycle begins before the last one's garbage is gone.
	if l.open && l.cycles > 0 && l.cycles+cycles > 1.25 {
		l.lower(lowest)
		l.complete(l.lowest, l.lowestAge)
		completed = true
	}
	if !l.open {
		if !active && !reported {
			return false
		}
		l.open, l.lowest, l.lowestAge, l.cycles, l.collections, l.idle = true, lowest, 0, 0, 0, 0
		young, cycles = max(young-1, 0), min(cycles, 1) // one collection started it
	}

	l.idle, l.cycles, l.collections = l.idle+young, l.cycles+cycles, l.collections+young
	if l.lower(lowest) || active {
		l.idle = 0
	}
	// After marking, G1 runs one plain young collection and then up to eight mixed ones.
	const idleEnough, wholeCycle = 2, 10
	if l.idle >= idleEnough || l.collections >= wholeCycle {
		l.complete(l.lowest, l.lowestAge)
		completed = true
	}
	return completed
}

func (l *liveSet) lower(bytes float64) bool {
	if bytes >= l.lowest {
		return false
	}
	l.lowest, l.lowestAge = bytes, 0
	return true
}

func (l *liveSet) complete(bytes, age float64) {
	l.known, l.bytes, l.age, l.open = true, bytes, age, false
}

// allocation estimates how fast a JVM allocates from how its eden fills.
type allocation struct {
	primed        bool
	used, largest float64
}

func (a *allocation) observe(v *sample.Values, seconds float64) float64 {
	used := v.First(sample.EdenUsed, sample.HeapUsed)
	grown, primed := used-a.used, a.primed
	a.used, a.primed = used, !math.IsNaN(used)
	if !primed || !a.primed {
		return v[sample.Allocation]
	}
	a.largest = max(a.largest, used)

	if v.Has(sample.EdenUsed) && v.Has(sample.YoungGCRate) {
		size := a.largest
		if v.Has(sample.EdenCommitted) {
			size = v[sample.EdenCommitted]
		}
		return max(0, grown/seconds+v[sample.YoungGCRate]*size)
	}
	if v.Has(sample.Allocation) { // second best, since most producers count only at each collection
		return v[sample.Allocation]
	}
	if live := v[sample.OldAfterGC]; !v.Has(sample.EdenUsed) && v.Has(sample.FullGCRate) && live < a.largest { // a heap of one generation
		return max(0, grown/seconds+v[sample.FullGCRate]*(a.largest-live))
	}
	if grown < 0 || v[sample.YoungGCRate] > 0 || v[sample.FullGCRate] > 0 {
		return math.NaN() // a collection hid an unknown amount
	}
	return grown / seconds
}
