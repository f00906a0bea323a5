package signals

import (
	"github.com/foreshock/foreshock/internal/sample"
)

// Limits is how far an entity's stocks can go, NaN where unknown.
type Limits struct {
	stocks [Memory + 1 - LiveSet]float32
	// Heap is what live objects can fill: the old generation and then eden.
	Heap float32
	// FullGrown is what a JVM would have resident with all of its heap in use.
	FullGrown float32
}

// Of returns the limit of an accumulating signal.
func (l *Limits) Of(s Signal) float32 { return l.stocks[s-LiveSet] }

func limitsOf(v *sample.Values, nativeBaseline float64) Limits {
	l := Limits{
		Heap:      float32(v.First(sample.HeapLimit, sample.OldLimit)),
		FullGrown: float32(v[sample.HeapLimit] + v[sample.NonHeapUsed] + leastNative(v)),
	}
	if usable := float32(v[sample.OldLimit] + v[sample.EdenCommitted]); usable < l.Heap {
		l.Heap = usable
	}
	limits := [Count]float64{
		LiveSet:   v.First(sample.OldLimit, sample.HeapLimit),
		Threads:   v[sample.ThreadsLimit],
		Waiting:   v[sample.ThreadsLimit],
		Metaspace: v[sample.MetaspaceLimit],
		// Unless it is set, a JVM allows as much direct memory as heap.
		Direct:    v.First(sample.DirectLimit, sample.HeapLimit),
		OpenFiles: v[sample.OpenFilesLimit],
		Native:    v[sample.MemoryLimit] - committedHeap(v) - v[sample.NonHeapUsed] - nativeBaseline,
		Memory:    v[sample.MemoryLimit],
	}
	for i := range l.stocks {
		l.stocks[i] = float32(limits[LiveSet+Signal(i)])
	}
	return l
}
