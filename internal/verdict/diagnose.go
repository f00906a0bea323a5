package verdict

import "github.com/foreshock/foreshock/internal/signals"

// stockCauses names the leak of each stock.
var stockCauses = [signals.Count]Cause{
	signals.LiveSet:   HeapLeak,
	signals.Metaspace: ClassLeak,
	signals.Direct:    NativeLeak,
	signals.Native:    NativeLeak,
	signals.OpenFiles: FileLeak,
	signals.Memory:    MemoryLeak,
}

// diagnose names the fault behind an anomaly. Faults spill over: stuck threads
// hold memory, and a leak burns CPU in the collector. So the likeliest root is
// tried first, whichever signal scores highest.
func (j *Judge) diagnose(e *Evidence) Cause {
	raised := func(s signals.Signal) bool { return e.Findings[s].Score > suspect }
	switch {
	case raised(signals.Blocked) && (!raised(signals.CPU) || !j.busy()), raised(signals.Waiting):
		return Deadlock
	case raised(signals.Threads) && !j.busy() && (raised(signals.LiveSet) || e.Findings[signals.CPU].Score < suspect):
		return Deadlock
	}
	worst, highest := None, float32(suspect)
	for signal, cause := range stockCauses {
		if score := e.Findings[signal].Score; cause != None && score > highest {
			worst, highest = cause, score
		}
	}
	switch {
	case worst != None:
		return worst
	case raised(signals.GCTime) && e.Findings[signals.GCTime].Score > e.Findings[signals.CPU].Score/2:
		return GCPressure
	case j.busy():
		// Saturation adds threads and queueing to either fault, so the first reading stands.
		return j.warning
	default:
		return diagnoseCPU(e)
	}
}

func (j *Judge) busy() bool { return j.warning == CPUSpin || j.warning == Slowdown }

// diagnoseCPU tells CPU burnt beside the requests from CPU burnt inside them.
func diagnoseCPU(e *Evidence) Cause {
	const severalThreads = 3
	if _, added := e.Tracker.Climb(signals.Threads, severalThreads); added {
		return CPUSpin
	}
	// A request takes at least as long as the CPU that it uses.
	excess := e.Tracker.Now[signals.CPU] - e.Findings[signals.CPU].Expected
	if e.Tracker.Now[signals.RequestTime] >= excess/2 {
		return Slowdown
	}
	return CPUSpin
}
