package verdict

import (
	"cmp"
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

	bout      bout // in progress, if its from is set
	past      past
	drift     drift
	forecasts []Forecast
}

// Decide weighs the evidence of the next sample.
func (j *Judge) Decide(s *Settings, e *Evidence) Verdict {
	j.forecasts = j.forecasts[:0]
	if s.Forecasts && !e.Muted {
		j.forecasts = forecast(j.forecasts, e)
	}
	if e.Resuming && j.warning != None {
		return Verdict{Warning: j.warning, Forecasts: j.forecasts}
	}
	j.past.note(s, e)
	e.Overload = j.past.overload

	v, a := Verdict{Forecasts: j.forecasts}, j.alarm(s, e)
	habitual := j.followBout(e, a)
	if habitual {
		a = alarm{}
	}
	v.Onset = j.update(s, e, a)
	v.Warning = j.warning

	worsening := j.drift.worsening(s, e)
	v.Healthy = j.warning == None && a.cause == None && (habitual || (!worsening && (e.Score <= anomalous || j.past.outlived(s, e))))
	v.Novel = v.Healthy && e.Score > suspect
	return v
}

// followBout reports whether an alarm is part of a habit of the workload.
func (j *Judge) followBout(e *Evidence, a alarm) bool {
	switch {
	case a.cause.canBeHabit():
		if j.bout.from.IsZero() {
			j.bout.from = e.Time
		}
		j.bout.to, j.bout.peak = e.Time, max(j.bout.peak, e.Score)
		return j.warning == None && e.Habits.excuse(j.bout)
	case a.cause != None:
		j.bout = bout{}
	case !j.bout.from.IsZero() && j.warning == None && e.Scored && e.Score <= recovered:
		e.Habits.add(j.bout)
		j.bout = bout{}
	}
	return false
}

// update starts, changes or ends the warning. When it starts one, it returns
// the time from which the fault may have been under way.
func (j *Judge) update(s *Settings, e *Evidence, a alarm) (onset time.Time) {
	const briefly = 3
	pace := &e.Tracker.Pace
	hold := pace.Samples(10*time.Second, briefly, 10)
	if a.cause == None {
		j.alarms, j.calm = 0, j.calm+1
		if j.lingers(s, e) {
			j.calm = 0
		}
		if j.calm >= hold {
			j.warning = None
		}
		return onset
	}

	j.alarms, j.calm, j.lastAlarm = j.alarms+1, 0, e.Time
	if j.warning == None {
		if a.climbed > 0 {
			hold = briefly // a climb has shown already that it lasts
		}
		if j.alarms < cmp.Or(s.WarnAfter, hold) {
			return onset
		}
		const margin = 5 // windows before the evidence, in which a fault may have begun unseen
		j.since, onset = e.Time, e.Time.Add(-max(time.Duration(a.climbed)*time.Second, time.Duration(margin*pace.Window())*pace.Step()))
		if from := j.bout.from; !from.IsZero() && from.Before(onset) {
			onset = from
		}
	}
	j.warning = a.cause
	return onset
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
