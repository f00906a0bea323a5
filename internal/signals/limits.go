package signals

import "github.com/foreshock/foreshock/internal/sample"

// Limits is how far an entity's stocks can go, NaN where unknown.
type Limits struct {
	stocks [StockCount]float32
	// FullGrown is what a JVM would have resident with all of its heap in use.
	FullGrown float32
}

// Of returns the limit of a stock.
func (l *Limits) Of(s Signal) float32 { return l.stocks[s-FirstStock] }

func limitsOf(v *sample.Values, now *Levels) Limits {
	l := Limits{FullGrown: float32(v[sample.HeapLimit] + v[sample.NonHeapUsed] + leastNative(v))}
	limits := [Count]float64{
		LiveSet:   v.First(sample.OldLimit, sample.HeapLimit),
		Threads:   v[sample.ThreadsLimit],
		Waiting:   v[sample.ThreadsLimit],
		Metaspace: v[sample.MetaspaceLimit],
		// Unless it is set, a JVM allows as much direct memory as heap.
		Direct:      v.First(sample.DirectLimit, sample.HeapLimit),
		OpenFiles:   v[sample.OpenFilesLimit],
		Connections: v[sample.ConnectionsLimit],
		Native:      float64(now[Native]) + v[sample.MemoryLimit] - float64(now[Memory]),
		Memory:      v[sample.MemoryLimit],
	}
	for i := range l.stocks {
		l.stocks[i] = float32(limits[FirstStock+Signal(i)])
	}
	return l
}
