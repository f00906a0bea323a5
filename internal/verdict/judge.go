package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
)

// The scores at which things change. A warning ends lower than it begins, so
// that it does not flap.
const (
	anomalous = 1
	recovered = 0.8
	suspect   = 0.6 // a signal takes part in an anomaly, or a sample is novel
)

// Judge follows one process. Its zero value is ready.
type Judge struct {
	warning   Cause
	since     time.Time // of the warning
	lastAlarm time.Time
	alarms    int       // consecutive samples
	calm      int       // consecutive samples
	lastUsual time.Time // when the score was last low, or first known
	// normal counts the samples in which a signal was as expected. What was
	// never normal in this process is how a new release behaves, not a fault.
	normal    [signals.Count]int
	mature    bool // it has been normal well past its youth
	drift     drift
	forecasts []Forecast
}

// Decide weighs the evidence of the next sample.
func (j *Judge) Decide(s *Settings, e *Evidence) Verdict {
	j.forecasts = j.forecasts[:0]
	if s.Forecasts && !e.Silent {
		j.forecasts = forecast(j.forecasts, e)
	}
	j.recall(s, e)

	v := Verdict{Forecasts: j.forecasts}
	cause, lasted := j.alarm(s, e)
	hold := e.Tracker.Pace.Samples(10*time.Second, 3, 10)
	if cause != None {
		j.alarms, j.calm, j.lastAlarm = j.alarms+1, 0, e.Time
		if j.warning == None && j.alarms >= hold {
			const margin = 5 // windows before the evidence, in which a fault may have begun unseen
			unseen := time.Duration(margin*e.Tracker.Pace.Window()) * e.Tracker.Pace.Step()
			j.since, v.Onset = e.Time, e.Time.Add(-max(lasted, unseen))
		}
		if j.warning != None || j.alarms >= hold {
			j.warning = cause
		}
	} else {
		j.alarms, j.calm = 0, j.calm+1
		if j.lingers(s, e) {
			j.calm = 0
		}
		if j.calm >= hold {
			j.warning = None
		}
	}

	v.Warning = j.warning
	v.Healthy = !j.drift.worsening(s, e) && j.warning == None && cause == None && (e.Score <= anomalous || j.adopts(s, e))
	v.Novel = v.Healthy && e.Score > suspect
	return v
}

// recall keeps track of how normal the process has been.
func (j *Judge) recall(s *Settings, e *Evidence) {
	if !e.Scored {
		return
	}
	const youth = 3 // times Settle
	// A process that is old when scoring begins may be in mid-fault, so it is
	// taken to have been normal until then.
	if e.Score <= recovered || j.lastUsual.IsZero() {
		j.lastUsual = e.Time
		j.mature = j.mature || e.Tracker.Age() > youth*s.Settle
	}
	for signal, f := range e.Findings {
		if f.Watched && f.Score <= suspect {
			j.normal[signal]++
		}
	}
}

// adopts reports whether an anomaly has lasted long enough, without going
// anywhere, to be the new normal.
func (j *Judge) adopts(s *Settings, e *Evidence) bool {
	patience := s.Settle
	if j.mature {
		patience = s.AdoptAfter
	}
	return e.Time.Sub(j.lastUsual) > patience
}

// lingers reports whether a warning stays although nothing is getting worse.
// Stuck threads do not free themselves; a stock that has stopped growing is
// watched for a while.
func (j *Judge) lingers(s *Settings, e *Evidence) bool {
	patience := s.Settle
	if j.warning == Deadlock {
		patience = s.AdoptAfter
	}
	return e.Score > recovered && e.Time.Sub(j.lastAlarm) < patience && e.Time.Sub(j.since) < s.AdoptAfter
}

// alarm returns the cause that this sample argues for, if any, and how long
// the climb behind it has lasted.
func (j *Judge) alarm(s *Settings, e *Evidence) (Cause, time.Duration) {
	if e.Silent {
		return None, 0
	}
	if e.Deadlocked {
		return Deadlock, 0
	}
	cause, lasted := None, float32(0)
	if e.Score > anomalous {
		cause, lasted = j.learnedAlarm(s, e)
	}
	for _, f := range j.forecasts {
		if f.near || f.cause == j.warning {
			lasted = max(lasted, f.span)
			if cause == None || cause == GCPressure {
				cause = f.cause
			}
		}
	}
	return cause, time.Duration(float64(lasted) * float64(time.Second))
}

func (j *Judge) learnedAlarm(s *Settings, e *Evidence) (cause Cause, lasted float32) {
	fresh := e.Time.Sub(j.lastUsual) <= s.AdoptAfter
	matters := false
	for signal := range signals.Count {
		f := &e.Findings[signal]
		if f.Score <= suspect {
			continue
		}
		if signal.Accumulates() {
			if climb, ok := e.Tracker.Climb(signal, f.Slack); ok && threatens(e, signal, climb) {
				matters, lasted = true, max(lasted, climb.Span())
			}
			matters = matters || nearlyFull(e, signal)
		} else {
			matters = matters || (fresh && j.activityMatters(s, e, signal))
		}
	}
	switch {
	case matters:
		return j.diagnose(e), lasted
	case fresh && (e.PlainInputs || e.Plain > anomalous):
		return Unknown, 0
	default:
		return None, 0
	}
}

// activityMatters reports whether a raised level of activity is a fault.
func (j *Judge) activityMatters(s *Settings, e *Evidence, signal signals.Signal) bool {
	t := e.Tracker
	wasNormal := j.mature || j.normal[signal] >= t.Pace.Window()/2
	if signal != signals.CPU {
		return wasNormal || t.Age() > s.Settle
	}
	if !e.LoadKnown {
		return false // more CPU may only be more work
	}
	const saturated = 0.9
	return wasNormal || (t.Age() > s.Settle && t.Now[signals.CPU] > saturated*t.Now[signals.CPUCapacity])
}

// threatens reports whether a stock's climb can end in a failure soon enough to warn of.
func threatens(e *Evidence, signal signals.Signal, climb trend.Climb) bool {
	now, limit := climb.To.Value, e.Tracker.Limits.Of(signal)
	if signal == signals.Memory && !(now > limit/2) {
		return false // a container rightly grows into the room that it has
	}
	if !(limit > 0) {
		limit = 2 * now
	}
	return !explainedByLoad(e, signal) && (limit-now)/climb.Slope < day
}

// nearlyFull reports whether one reading is evidence enough. Collections of
// the old generation can be too rare to wait for a trend.
func nearlyFull(e *Evidence, signal signals.Signal) bool {
	return signal == signals.LiveSet && e.Tracker.Now[signal] > tight*e.Tracker.Limits.Of(signal)
}
