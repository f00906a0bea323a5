package verdict

import (
	"cmp"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// extraCPU returns the cores that a JVM uses beyond what its load accounts for, or
// zero if they are few. Of a container nothing says whether more CPU is more work.
func (q *inquiry) extraCPU() float32 {
	const times, busyThread = 1.5, 0.75
	extra := q.now[signals.CPU] - q.usual(signals.CPU)
	if q.Kind == topology.JVM && q.Tracker.LoadSignal() != signals.CPU && (q.raised(signals.CPU, times) || extra > q.ease*busyThread) {
		return extra
	}
	return 0
}

// isWorking reports whether a JVM does work beside its requests, as a job or a
// leader does. Work allocates, and a thread that spins does not.
func (q *inquiry) isWorking() bool {
	const more = 1.3
	if q.Tracker.LoadSignal() != signals.Requests { // its allocation is its load, which the model has allowed for only roughly
		return q.cpuSpell.seconds > 0 && q.Tracker.Load() > more*more*q.loadBefore
	}
	usual := q.Findings[signals.Allocation].Expected
	if q.Findings[signals.CPU].Score <= q.ease*anomalous && q.Peers != nil && q.usual(signals.CPU) < q.now[signals.CPU] { // only its peers object
		usual = q.byPeers(signals.Allocation)
	} else if !q.Findings[signals.Allocation].Watched {
		return false
	}
	return q.now[signals.Allocation] > more*usual+q.slack(signals.Allocation)
}

// requestsCostMore finds CPU that is burnt inside requests, which makes them take that much longer.
func (q *inquiry) requestsCostMore() bool {
	extra := q.extraCPU()
	if !q.isOn && q.isSaturated() && !q.raised(signals.CPU, 2) { // the collector's share grows with an overload too
		return false
	}
	if extra == 0 { // a smaller rise is enough where requests have plainly become slower
		return q.Findings[signals.CPU].Score > q.ease*suspect && q.raised(signals.Latency, 2) && !q.threadsWereAdded()
	}
	// A job sets in all at once, and requests hardly notice it.
	isJob := q.isWorking() && q.cpuJumped && q.Findings[signals.Latency].Score < suspect
	if q.threadsWereAdded() || isJob && !q.isOn {
		return false
	}
	usual := q.Findings[signals.Latency].Expected
	if !q.Findings[signals.Latency].Watched {
		usual = min(q.usual(signals.Latency), cmp.Or(q.baseline.lately[signals.Latency], q.now[signals.Latency]))
	}
	return (q.now[signals.Latency]-usual)*q.now[signals.Served] > q.ease*extra/2
}

// threadsWereAdded reports whether there are new threads that serve no requests.
func (q *inquiry) threadsWereAdded() bool {
	const several = 3
	from, climbing := q.Tracker.Trend(signals.Threads).Climb(several, q.hold(briefly))
	return climbing && q.now[signals.Threads]-from.Value > 2*q.now[signals.Latency]*q.now[signals.Served] && !q.isWorking()
}

func (q *inquiry) cpuIsBurnt() bool {
	if extra := q.extraCPU(); extra == 0 || q.isOn {
		return extra > 0
	}
	cores := q.now[signals.CPU]
	bout := Bout{Signal: signals.CPU, Level: cores - q.matters(signals.CPU, cores), Seconds: q.cpuSpell.seconds}
	return !q.isWorking() && !(bout.Seconds < float32(longestJob.Seconds()) && q.isHabit(bout))
}

// isBusy reports whether a container uses much CPU, for its limit or for itself.
func (q *inquiry) isBusy() bool {
	return q.Findings[signals.CPU].Score > anomalous || q.now[signals.CPU] > q.now[signals.CPUCapacity]/2
}

func (q *inquiry) isSaturated() bool {
	const full, nearlyFull, often = 0.93, 0.8, 0.5
	share := q.now[signals.CPU] / q.now[signals.CPUCapacity]
	return share > full || share > nearlyFull && (q.isOn || q.Values[sample.Throttled] > often)
}

// cpuIsAtItsLimit needs to know that this is unusual, since a batch job rightly takes all that it can get.
func (q *inquiry) cpuIsAtItsLimit() bool {
	if !q.isSaturated() {
		return false
	}
	const roomToSpare, wholeCycle = 0.7, 3 * day / 2 // that is, a day and some of the next
	f, spare := &q.Findings[signals.CPU], roomToSpare*q.now[signals.CPUCapacity]
	unusual := q.Peers != nil && q.Peers[signals.CPU] < spare || q.Known > wholeCycle && (f.Score > anomalous || f.Peak < spare)
	return q.isOn || q.raised(signals.Latency, muchLonger) ||
		unusual && !q.isHabit(Bout{Signal: signals.CPU, Level: nearlyFull * q.now[signals.CPU]})
}

func (q *inquiry) codeCacheIsFull() bool {
	const full = 0.95 // the compiler stops a little short of the limit
	return q.settings.Forecasts && q.Values[sample.CodeCacheUsed] > full*q.Values[sample.CodeCacheLimit]
}
