package verdict

import (
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
)

// alarm is one sample's argument for a warning.
type alarm struct {
	cause   Cause
	climbed float32 // seconds, where a climb is behind it
}

func (j *Judge) alarm(s *Settings, e *Evidence) (a alarm) {
	switch {
	case e.Muted:
		return a
	case e.Deadlocked:
		return alarm{cause: Deadlock}
	case e.Score > anomalous:
		a = j.learnedAlarm(s, e)
	}
	for _, f := range j.forecasts {
		if f.near || (f.cause == j.warning && f.Seconds < day) {
			a.climbed = max(a.climbed, f.span)
			if a.cause == None || a.cause == GCPressure {
				a.cause = f.cause
			}
		}
	}
	return a
}

// learnedAlarm asks of an anomaly whether any signal behind it is heading somewhere.
func (j *Judge) learnedAlarm(s *Settings, e *Evidence) (a alarm) {
	fresh := e.Time.Sub(j.past.lastUsual) <= s.AdoptAfter
	var harmful [signals.Count]bool
	for signal := range signals.Count {
		f := &e.Findings[signal]
		switch {
		case f.Score <= suspect, signal == signals.Allocation: // garbage does no harm by itself
		case !signal.Accumulates():
			harmful[signal] = fresh && j.activityMatters(s, e, signal)
		case e.Tracker.Now[signal] < f.Peak+f.Slack/2: // a stock at a level known to be safe
		default:
			if climb, ok := e.Tracker.Climb(signal, f.Slack/2); ok && threatens(e, signal, climb) {
				harmful[signal], a.climbed = true, max(a.climbed, climb.Span())
			} else if signal == signals.LiveSet {
				harmful[signal] = fresh && j.heapJumped(e)
			}
		}
	}
	switch {
	case harmful != [signals.Count]bool{}:
		a.cause = j.diagnose(e, &harmful)
	case fresh && (e.AllCustom || e.CustomScore > anomalous):
		a.cause = Unknown
	}
	return a
}

// activityMatters reports whether a raised level of activity is a fault.
func (j *Judge) activityMatters(s *Settings, e *Evidence, signal signals.Signal) bool {
	settled := e.Tracker.Age() > s.Settle
	if signal != signals.CPU {
		return j.past.wasNormal(e, signal) || settled
	}
	// Without a measure of load, more CPU may only be more work.
	return e.LoadKnown && (j.past.wasNormal(e, signal) || j.past.cpuHasGrown(e) || (settled && saturated(e)))
}

func saturated(e *Evidence) bool {
	return e.Tracker.Now[signals.CPU] > 0.8*e.Tracker.Now[signals.CPUCapacity]
}

// threatens reports whether a stock's climb can end in a failure soon enough to warn of.
func threatens(e *Evidence, signal signals.Signal, climb trend.Climb) bool {
	now, limit := climb.To.Value, e.Tracker.Limits.Of(signal)
	if signal == signals.Memory && !(now > limit/2) {
		return false // a container rightly grows into the room that it has
	}
	// Threads run out of workers long before they run into a limit.
	if !(limit > 0) || signal == signals.Threads || signal == signals.Waiting {
		limit = 2 * now
	}
	return !explainedByLoad(e, signal) && (limit-now)/climb.Slope < day
}

// heapJumped reports whether one reading of the live set is evidence enough.
// Collections of the old generation can be too rare to wait for a trend.
func (j *Judge) heapJumped(e *Evidence) bool {
	t, f := e.Tracker, &e.Findings[signals.LiveSet]
	share := t.Now[signals.LiveSet] / t.Limits.Of(signals.LiveSet)
	far := f.Score > 2.5 || (share > 0.5 && f.Score > 1.5)
	return share > tight ||
		(far && !explainedByLoad(e, signals.LiveSet) && j.past.wasNormal(e, signals.LiveSet) && t.Trend(signals.LiveSet).Record(f.Slack/4))
}
