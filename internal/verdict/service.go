package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
)

// These faults show in how requests are served.

// muchLonger is how many times longer something must take for users to notice.
const muchLonger = 3

// usersAreHurt reports whether requests are slow or fail, or the JVM does little but collect.
func (q *inquiry) usersAreHurt() bool {
	const thrashing = 0.3 // of the time
	return q.isSlow(signals.Latency) || q.requestsFail() || q.now[signals.GCTime] > q.ease*thrashing
}

func (q *inquiry) isSlow(s signals.Signal) bool {
	const noticeable = 0.2 // seconds
	return q.now[s] > q.ease*noticeable && q.raised(s, muchLonger)
}

func (q *inquiry) keepsRestarting() bool { return q.Looping }

func (q *inquiry) requestsFail() bool { return q.raised(signals.ErrorShare, 3) }

func (q *inquiry) callsAreSlow() bool {
	return q.isSlow(signals.CallLatency) && (q.raised(signals.Latency, 2) || nan.Is(q.now[signals.Latency]))
}

// requestsWait is for a dependency whose calls are not counted, such as a database.
func (q *inquiry) requestsWait() bool {
	const queueing = 0.7 // of its CPU, from which requests wait for that
	return q.isSlow(signals.Latency) && !(q.now[signals.CPU] > queueing*q.now[signals.CPUCapacity])
}

// workIsNotFinished tells a stall from a drain, in which nothing piles up, and
// from a pool that a burst has filled, which holds no clients' sockets.
func (q *inquiry) workIsNotFinished() bool {
	const trickle = 0.3 // of the load of late
	threadsWait := q.hasPiledUp(signals.Threads) && (q.hasPiledUp(signals.OpenFiles) || q.isSlow(signals.Latency))
	clientsWait := q.hasPiledUp(signals.OpenFiles) && q.unheardOf(signals.OpenFiles) // on an event loop
	return q.loadLeft(signals.Requests) < trickle && (threadsWait || clientsWait || q.hasPiledUp(signals.Backlog)) || q.workersAreStuck()
}

// workSeemsToStop is for a JVM whose requests are not counted. A job may keep its allocation up.
func (q *inquiry) workSeemsToStop() bool {
	const less = 0.8
	return q.loadLeft(signals.Allocation) < less && q.hasPiledUp(signals.Threads) && q.hasPiledUp(signals.OpenFiles)
}

// loadLeft is the load over that of late, or NaN if a better signal measures it.
func (q *inquiry) loadLeft(s signals.Signal) float32 {
	if q.Tracker.LoadSignal() < s {
		return nan.Value()
	}
	return q.ease * q.now[s] / q.baseline.lately[s]
}

// workersAreStuck finds more busy workers than the requests that finish can account for.
func (q *inquiry) workersAreStuck() bool {
	serving := q.now[signals.Latency] * q.now[signals.Served]
	if nan.Is(serving) && q.now[signals.Served]*q.step() < 3 { // too few finish to be timed
		serving = 0
	}
	return q.raised(signals.Workers, 2) && q.now[signals.Workers] > 2*serving+q.slack(signals.Workers)
}

func (q *inquiry) connectionsAreUsedUp() bool {
	v := q.Values
	// Some pools hold a connection for each of their users, and are always full.
	return v[sample.ConnectionsUsed] >= v[sample.ConnectionsLimit] && v[sample.ConnectionsWaiting] != 0 && // some wait, or that is unknown
		(q.unheardOf(signals.Connections) || v[sample.ConnectionsWaiting] >= v[sample.ConnectionsLimit] || q.unheardOf(signals.Workers))
}

func (q *inquiry) workersAreUsedUp() bool {
	return q.Values[sample.WorkersBusy] >= q.Values[sample.WorkersLimit] && q.unheardOf(signals.Workers)
}

func (q *inquiry) reportsDeadlock() bool { return q.Values[sample.ThreadsDeadlocked] > 0 }

// threadsAreBlocked passes over locks whose holders only wait for a processor or the collector.
func (q *inquiry) threadsAreBlocked() bool {
	const several = 2.5 // which is two threads where there were none
	return q.raised(signals.Blocked, several) && (q.isOn || !q.isSaturated() && !q.collectorLabours())
}

// threadsGetStuck finds workers that wait without a timeout, and are replaced by
// others. Idle threads that leak wait too, but are not busy and soon outnumber any pool.
func (q *inquiry) threadsGetStuck() bool {
	const largestPool = 400
	if !nan.Is(q.now[signals.Workers]) {
		return q.workersAreStuck() && q.Findings[signals.Waiting].Score > q.ease*anomalous
	}
	return q.isPilingUp(signals.Waiting) && q.now[signals.Threads] > q.Findings[signals.Threads].Expected+q.slack(signals.Threads) &&
		q.now[signals.Waiting] < q.Findings[signals.Waiting].Peak+largestPool
}

// threadsPileUp is for a JVM that does not say what its threads are doing.
func (q *inquiry) threadsPileUp() bool {
	return nan.Is(q.now[signals.Blocked]) && !q.Tracker.WarmingUp() && q.isPilingUp(signals.Threads)
}

// isPilingUp reports whether threads have come too fast for a leak, and are still there.
func (q *inquiry) isPilingUp(s signals.Signal) bool {
	if q.Findings[s].Score <= q.ease*anomalous {
		return false
	}
	if q.isOn {
		return true
	}
	from, climbing := q.Tracker.Trend(s).Climb(q.matters(s, q.Findings[s].Expected)/2, q.hold(briefly))
	return climbing && q.Tracker.Present(s).At-from.At < float32(time.Hour.Seconds())
}
