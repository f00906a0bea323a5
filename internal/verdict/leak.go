package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
	"github.com/foreshock/foreshock/topology"
)

// A stock is something that can leak.
type stock struct {
	signal   signals.Signal
	resource string  // what its forecast is called
	reserve  float32 // the share of its limit that is still free when service ends
	// isResident says that it is a part of a JVM's memory beside the heap, and so can fill the container.
	isResident bool
	// ofContainer says that it is watched in containers, and not in JVMs.
	ofContainer bool
}

// tight returns the share of its limit from which little room is left.
func (st *stock) tight() float32 {
	if st.ofContainer { // which often runs fuller than a pool does
		return nearlyFull
	}
	return tight
}

// Climb is a stock's steady rise, from when it is first seen until it levels off or falls back.
type Climb struct {
	Signal signals.Signal
	From   trend.Point
	Top    trend.Point // its latest notable gain
	IsLeak bool        // beyond doubt
}

func (c *Climb) span() float32 { return c.Top.At - c.From.At }

const (
	// tight is the share of a limit from which little room is left.
	tight = 0.8
	// notable is the share of a limit that is a rise at any level.
	notable = 0.1
	day     = 24 * time.Hour
)

// follow brings a stock's climb up to date, and returns it. It is nil if there is none.
func (q *inquiry) follow(st *stock) *Climb {
	s := st.signal
	course, slot := q.Tracker.Trend(s), &q.climbs[s-signals.FirstStock]
	if len(course.Points) < 2 {
		return nil
	}
	c, latest := *slot, course.Latest()
	if c == nil || !c.IsLeak {
		from, steady := q.findClimb(s)
		if steady && c == nil {
			c = &Climb{Signal: s, From: from, Top: latest}
		}
		if steady {
			c.From = from
			c.IsLeak = q.provesLeak(st, from, latest)
		}
	}
	if c == nil {
		return nil
	}
	const notableGain = 0.08 // of the rise so far
	if latest.Value-c.Top.Value > notableGain*(c.Top.Value-c.From.Value) {
		c.Top = latest
	}
	if q.hasEnded(c, course) {
		didHarm := q.hurt.on || !st.ofContainer && c.Top.Value > nearlyFull*q.Tracker.Limits.Of(s) // a container's may be page cache
		if !didHarm && (c.IsLeak || c.Top.Value > q.Findings[s].Peak) {
			q.Habits.add(Bout{Signal: s, Level: c.Top.Value, Seconds: c.span(), Limit: q.limitOf(s), Ended: q.Time})
		}
		c = nil
	}
	*slot = c
	return c
}

// findClimb returns where a stock's steady rise began, if it is on one.
func (q *inquiry) findClimb(s signals.Signal) (from trend.Point, ok bool) {
	course := q.Tracker.Trend(s)
	if from, ok = course.Climb(q.slack(s), q.hold(long)); ok || s != signals.LiveSet {
		return from, ok
	}
	// Collections of the old generation can be too rare to wait for more than two.
	before, latest := course.Points[len(course.Points)-2], course.Latest()
	f := &q.Findings[s]
	return before, f.Watched && before.Value > f.Peak+q.slack(s) && latest.Value > max(before.Value+2*q.slack(s), q.Tracker.Limits.Of(s)/2)
}

// provesLeak reports whether a steady climb is a leak, and not a cache, a job or the day's load.
func (q *inquiry) provesLeak(st *stock, from, latest trend.Point) bool {
	s, f := st.signal, &q.Findings[st.signal]
	rise, span := latest.Value-from.Value, time.Duration(latest.At-from.At)*time.Second
	limit := q.Tracker.Limits.Of(s)
	isTight := latest.Value > st.tight()*limit && rise > notable*limit
	switch {
	case q.isHabit(Bout{Signal: s, Level: latest.Value - q.slack(s), Seconds: latest.At - from.At, Limit: q.limitOf(s)}):
		return false
	case s == signals.Memory && !st.ofContainer: // a heap that grows into its size is harmless if that fits
		return q.settings.Forecasts && q.Tracker.Limits.FullGrown > limit && latest.Value > limit*2/3 && rise > notable*limit
	case st.ofContainer && q.isBusy(): // its memory may follow its work
		return false
	case st.isResident && q.warning == MemoryLimit && rise > q.slack(signals.Memory)/2: // it is what fills the container
		return true
	case isTight && latest.Value > f.Peak+q.slack(s)/2:
		return q.settings.Forecasts || f.Score > anomalous
	case q.isWorking() || q.hurt.on || q.usersAreHurt(): // the climb may be what that brings about
		return false
	case st.ofContainer && (latest.Value < f.Peak || !q.Tracker.Trend(s).IsStraight(from)): // its load is unknown, so its shape must tell
		return false
	}

	doubt := q.doubt(st, from, latest)
	needed := doubt * q.matters(s, from.Value)
	if !f.Watched {
		return q.settings.Forecasts && rise > needed && (latest.Value > limit/2 || span > day)
	}
	const clearly = 1.5
	return rise > needed && f.Score > min(doubt, clearly)*anomalous
}

// doubt says how many times the rise that matters a climb must cover.
func (q *inquiry) doubt(st *stock, from, latest trend.Point) float32 {
	const calm, much, little = 4, 2.5, 0.6
	span := time.Duration(latest.At-from.At) * time.Second
	switch {
	case !q.Findings[st.signal].Watched, !(latest.Value > q.Tracker.Limits.Of(st.signal)/4) && span < day:
		return much // the limit is nowhere near, or nothing says what is normal
	case span > day: // it has outlasted the day's cycle, and any cache
		return little
	case st.ofContainer, q.Known < min(calm*span, day), q.Tracker.Age()-span < q.settings.Settle:
		return much // that cycle may not have been seen yet, and much fills up after a start
	}
	return 1
}

// hasEnded reports whether a climb has fallen back, or has gained nothing for a third
// as long as it lasted. One that has met its limit has not ended.
func (q *inquiry) hasEnded(c *Climb, course *trend.Series) bool {
	now, latest := q.Tracker.Present(c.Signal), course.Latest()
	if now.Value < (c.From.Value+c.Top.Value)/2 {
		return true
	}
	betweenReadings := latest.At - course.Points[len(course.Points)-2].At
	// A leak of hours may be waiting out the night.
	awaitsWork := c.span() > float32(time.Hour.Seconds()) && now.Work-c.Top.Work < (c.Top.Work-c.From.Work)/3
	return now.At-c.Top.At > max(c.span()/3, 2*betweenReadings) && !awaitsWork && !(c.IsLeak && q.share(c.Signal) > nearlyFull)
}

// limitOf returns the limit under which a stock's bouts are remembered, or zero.
func (q *inquiry) limitOf(s signals.Signal) float32 {
	if s == signals.Native {
		s = signals.Memory // its own moves with the heap
	}
	if limit := q.Tracker.Limits.Of(s); limit > 0 {
		return limit
	}
	return 0
}

// watches reports whether the stock is one of the entity's.
func (q *inquiry) watches(st *stock) bool {
	return st.ofContainer && q.Kind == topology.Container || !st.ofContainer && q.Kind == topology.JVM
}

// forecast returns when a climb ends service, if that is worth saying.
func (q *inquiry) forecast(st *stock, c *Climb) (seconds float64, ok bool) {
	s, t := st.signal, q.Tracker
	limit := t.Limits.Of(s)
	if !(limit > 0) || !c.IsLeak && (c.Top.Value-c.From.Value < notable*limit || s == signals.Memory && !st.ofContainer && !(t.Limits.FullGrown > limit)) {
		return 0, false
	}
	seconds, ok = t.Trend(s).TimeTo((1-st.reserve)*limit, c.From, t.Present(s), q.Time, &q.Habits.Rhythm)
	const reach = 10 // times as long as it has lasted, for which a climb that may be harmless is trusted
	return seconds, ok && (c.IsLeak || seconds < reach*float64(c.span()))
}
