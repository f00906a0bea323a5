package verdict

import (
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

// stockCauses names the leak of each stock but threads.
var stockCauses = [signals.Count]Cause{
	signals.LiveSet:   HeapLeak,
	signals.Metaspace: ClassLeak,
	signals.Direct:    NativeLeak,
	signals.Native:    NativeLeak,
	signals.OpenFiles: FileLeak,
	signals.Memory:    MemoryLeak,
}

// diagnose names the fault behind the harmful signals. Faults spill over: stuck
// threads hold memory, and a leak burns CPU in the collector. So the likeliest
// root is tried first, whichever signal scores highest.
func (j *Judge) diagnose(e *Evidence, harmful *[signals.Count]bool) Cause {
	busy := j.warning == CPUSpin || j.warning == Slowdown
	if busy && saturated(e) {
		return j.warning // queueing now hides which fault it was
	}
	if harmful[signals.Blocked] || harmful[signals.Waiting] {
		return Deadlock
	}

	leak, highest := None, float32(0)
	for signal, cause := range stockCauses {
		if score := e.Findings[signal].Score; cause != None && harmful[signal] && score > highest {
			leak, highest = cause, score
		}
	}
	cpu := e.Findings[signals.CPU].Score
	switch {
	case harmful[signals.Threads] && !busy && (leak != None || cpu < suspect/2):
		if nan.Is(e.Tracker.Now[signals.Blocked]) || j.warning == Deadlock {
			return Deadlock // without thread states, the likeliest reason for idle threads to pile up
		}
		return ThreadLeak
	case leak != None:
		return leak
	case j.warning == HeapLeak && e.Findings[signals.LiveSet].Score > anomalous:
		return HeapLeak // the heap has no room left to climb in
	case harmful[signals.GCTime] && e.Findings[signals.GCTime].Score > cpu/2:
		return GCPressure
	default:
		return j.diagnoseCPU(e)
	}
}

// diagnoseCPU tells CPU burnt beside the requests from CPU burnt inside them.
func (j *Judge) diagnoseCPU(e *Evidence) Cause {
	now := &e.Tracker.Now
	// Threads were added, and not to serve requests.
	const severalThreads = 3
	if added, ok := e.Tracker.Climb(signals.Threads, severalThreads); ok && !(added.To.Value-added.From.Value < 2*now[signals.RequestTime]) {
		return CPUSpin
	}
	if e.Findings[signals.Allocation].Score > suspect {
		return Slowdown
	}
	// CPU that requests burn makes them take that much longer.
	longer := now[signals.RequestTime] - j.past.latency*now[signals.Requests]
	if longer >= (now[signals.CPU]-e.Findings[signals.CPU].Expected)/2 {
		return Slowdown
	}
	return CPUSpin
}
