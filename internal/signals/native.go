package signals

import (
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// native bounds a JVM's resident memory outside its pools. How much of the
// heap is resident is unknown: at least the most that was ever in use, and at
// most what is committed. So the heap's own pages coming in look like native
// growth, and only what exceeds both bounds is proven.
type native struct {
	peakHeap float64
	baseline float64 // the lowest upper bound so far; zero before the first
}

// observe returns how much native memory has provably grown.
func (n *native) observe(v *sample.Values, warmingUp bool) float64 {
	heap := v.First(sample.HeapUsed, sample.OldUsed)
	if math.IsNaN(heap + leastNative(v)) {
		return math.NaN()
	}
	// A heap that shrinks gives its pages back.
	n.peakHeap = min(max(n.peakHeap, heap), committedHeap(v))
	most := max(resident(v)-n.peakHeap-v[sample.NonHeapUsed], 1)
	if n.baseline == 0 || warmingUp || most < n.baseline {
		n.baseline = most
	}
	return max(0, leastNative(v)-n.baseline)
}

func leastNative(v *sample.Values) float64 {
	return max(0, resident(v)-committedHeap(v)-v[sample.NonHeapUsed])
}

func resident(v *sample.Values) float64 {
	return v.First(sample.MemoryResident, sample.MemoryWorkingSet)
}

func committedHeap(v *sample.Values) float64 { return v.First(sample.HeapCommitted, sample.HeapLimit) }
