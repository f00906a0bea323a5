package signals

import "github.com/foreshock/foreshock/internal/sample"

// Limits is how far each accumulating signal can go, NaN where unknown.
type Limits struct {
	Heap, Metaspace, Direct, OpenFiles, Memory float32
	// Native is what the memory limit leaves beside the pools as they are now.
	Native float32
	// Pools is the most that a JVM's heap and non-heap pools can come to.
	Pools float32
}

func limitsOf(v *sample.Values) Limits {
	return Limits{
		Heap:      float32(v.First(sample.HeapLimit, sample.OldLimit)),
		Metaspace: float32(v[sample.MetaspaceLimit]),
		// Unless it is set, a JVM allows as much direct memory as heap.
		Direct:    float32(v.First(sample.DirectLimit, sample.HeapLimit)),
		OpenFiles: float32(v[sample.OpenFilesLimit]),
		Memory:    float32(v[sample.MemoryLimit]),
		Native:    float32(v[sample.MemoryLimit] - v.First(sample.HeapCommitted, sample.HeapLimit) - v[sample.NonHeapUsed]),
		Pools:     float32(v[sample.HeapLimit] + v[sample.NonHeapUsed]),
	}
}
