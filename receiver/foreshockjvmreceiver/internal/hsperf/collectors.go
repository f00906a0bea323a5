package hsperf

// Collector is the finished work of a garbage collector, under its MXBean's name.
type Collector struct {
	Name    string
	Count   int64
	Seconds float64
}

type collectorNames struct{ invocations, time, lastEntry, lastExit string }

var collectorCounters = [...]collectorNames{collectorAt("0"), collectorAt("1"), collectorAt("2")}

func collectorAt(index string) collectorNames {
	prefix := "sun.gc.collector." + index
	return collectorNames{prefix + ".invocations", prefix + ".time", prefix + ".lastEntryTime", prefix + ".lastExitTime"}
}

func (r *Reader) collectors() []Collector {
	c := r.counters
	ticksPerSecond := float64(max(1, c.number("sun.os.hrt.frequency")))
	collectors := make([]Collector, 0, len(collectorCounters))
	for i, names := range collectorCounters {
		// A copy taken between two of HotSpot's stores may count one too many.
		// The next must not fall back, which would look like a restart.
		r.finished[i] = max(r.finished[i], c.finished(names))
		if name := r.heap.collectors[i]; name != "" && r.finished[i] > 0 {
			collectors = append(collectors, Collector{name, r.finished[i], float64(c.number(names.time)) / ticksPerSecond})
		}
	}
	return collectors
}

// finished leaves out a collection that is under way. HotSpot counts it as it
// begins, but the pools only show what it freed once it has ended.
func (c counters) finished(names collectorNames) int64 {
	count := c.number(names.invocations)
	if c.number(names.lastEntry) > c.number(names.lastExit) {
		count--
	}
	return count
}

func (c counters) hasCollected() bool {
	for _, names := range collectorCounters {
		if c.finished(names) > 0 {
			return true
		}
	}
	return false
}
