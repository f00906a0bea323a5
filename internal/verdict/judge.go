package verdict

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// Judge follows one process. Its zero value is ready.
type Judge struct {
	warning Cause
	named   int       // the fault that gives the warning its cause
	since   time.Time // of the warning
	urgent  bool
	hasRoom bool // the warning is of a leak with room left, which cannot be what silences a process

	alarms [faultCount]alarm
	hurt   alarm
	climbs [signals.StockCount]*Climb
	spells
	baseline    baseline
	wasTroubled bool      // at the sample before
	answered    time.Time // its latest sample
	forecasts   []Forecast
}

// Decide weighs the evidence of the next sample.
func (j *Judge) Decide(s *Settings, e *Evidence) Verdict {
	j.answered = e.Time
	q := &inquiry{Evidence: e, Judge: j, settings: s, now: &e.Tracker.Now, ease: 1}
	if e.Resuming && j.warning != None && !e.Looping {
		q.noteRoom()
		return Verdict{Warning: j.warning, Urgent: j.urgent, Forecasts: q.forecastsWhileResuming()}
	}
	var v Verdict
	found := q.examine(&v)
	q.noteBest()
	q.noteLately(found.troubled)
	j.wasTroubled = found.troubled
	v.Onset = q.name(&found)

	withheld, customWithheld := q.withhold()
	v.Warning, v.Urgent, v.Withheld = j.warning, j.urgent, v.Withheld|withheld
	v.Healthy = !found.troubled && !customWithheld
	if s.Forecasts {
		v.Forecasts = j.forecasts
	}
	return v
}

// Unanswered is the verdict while the entity cannot be scraped. A warning
// stands, and a JVM that falls silent while its users are hurt has stalled.
func (j *Judge) Unanswered(now time.Time) Verdict {
	// Requests also fail in the last moments of an orderly shutdown.
	wereHurt := j.hurt.on || float64(j.hurt.held) > briefly.Seconds()
	if unexplained := j.warning == None || j.hasRoom; unexplained && !wereHurt {
		return Verdict{Warning: j.warning, Urgent: j.urgent}
	} else if unexplained {
		j.named = slices.IndexFunc(faults[:], func(f fault) bool { return f.cause == Stalled })
		j.warning, j.since, j.hasRoom = Stalled, now, false
	}
	j.urgent = j.urgent || now.Sub(j.answered) > aWhile // longer than a restart takes
	return Verdict{Warning: j.warning, Urgent: j.urgent}
}

// findings is what examine found of the faults.
type findings struct {
	evident, urgent [faultCount]bool
	troubled        bool // some fault is evident, or its alarm is on
}

// examine updates each fault's alarm, and the forecasts.
func (q *inquiry) examine(v *Verdict) (found findings) {
	q.forecasts = q.forecasts[:0]
	q.ask(q.hurt)
	q.hurt.note(!q.Muted && q.usersAreHurt(), q.step(), q.holdToWake(aWhile))
	for i := range faults {
		f, a := &faults[i], &q.alarms[i]
		q.ask(*a)
		runsOut := false
		switch {
		case q.Muted && f.cause != CrashLoop:
		case f.stock != nil:
			found.evident[i], runsOut = q.examineStock(f.stock, v)
		default:
			found.evident[i] = f.evident(q)
		}
		if !found.evident[i] && a.held == 0 {
			continue
		}
		a.note(found.evident[i], q.step(), q.hold(f.lasts))
		found.urgent[i] = a.on && (runsOut || f.pages && a.age >= q.holdToWake(f.lasts)-q.hold(f.lasts))
		found.troubled = found.troubled || found.evident[i] || a.on
	}
	q.ask(alarm{})
	q.followSpells()
	return found
}

// examineStock reports whether a stock leaks, and whether it is about to run out.
func (q *inquiry) examineStock(st *stock, v *Verdict) (leaks, runsOut bool) {
	if !q.watches(st) {
		return false, false
	}
	c := q.follow(st)
	if c == nil {
		return false, false
	}
	if f := &q.Findings[st.signal]; f.Score > stirring || !f.Watched && c.Top.Value-c.From.Value > q.matters(st.signal, c.From.Value) {
		v.Withheld.Add(st.signal)
	}
	seconds, ok := q.forecast(st, c)
	if ok {
		q.forecasts = append(q.forecasts, Forecast{st.resource, seconds})
	}
	// Until room is short, even a fast climb may be a cache that is about to level off.
	return c.IsLeak, ok && float32(seconds)*q.ease < float32(time.Hour.Seconds()) && q.share(st.signal) > st.tight()
}
