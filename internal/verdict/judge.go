package verdict

import (
	"time"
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
	alarms    int // consecutive samples with an alarm
	calm      int // and without one

	past      past
	drift     drift
	forecasts []Forecast
}

// Decide weighs the evidence of the next sample.
func (j *Judge) Decide(s *Settings, e *Evidence) Verdict {
	j.forecasts = j.forecasts[:0]
	if s.Forecasts && !e.Silent {
		j.forecasts = forecast(j.forecasts, e)
	}
	if e.Blind && j.warning != None {
		return Verdict{Warning: j.warning, Forecasts: j.forecasts}
	}
	j.past.note(s, e)

	v, a := Verdict{Forecasts: j.forecasts}, j.alarm(s, e)
	const briefly = 3
	hold := e.Tracker.Pace.Samples(10*time.Second, briefly, 10)
	if a.cause != None {
		j.alarms, j.calm, j.lastAlarm = j.alarms+1, 0, e.Time
		// A climb has shown already that it lasts.
		if j.warning == None && (j.alarms >= hold || (j.alarms >= briefly && (a.climbed > 0 || s.Brief))) {
			const margin = 5 // windows before the evidence, in which a fault may have begun unseen
			unseen := time.Duration(margin*e.Tracker.Pace.Window()) * e.Tracker.Pace.Step()
			j.warning, j.since, v.Onset = a.cause, e.Time, e.Time.Add(-max(time.Duration(a.climbed)*time.Second, unseen))
		}
		if j.warning != None {
			j.warning = a.cause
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
	v.Healthy = !j.drift.worsening(s, e) && j.warning == None && a.cause == None && (e.Score <= anomalous || j.past.outlived(s, e))
	v.Novel = v.Healthy && e.Score > suspect
	return v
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
