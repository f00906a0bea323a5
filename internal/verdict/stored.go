package verdict

import (
	"slices"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
)

// Merge takes in habits that were stored. The two may share a past, so nothing is
// added up: an hour's load is that of whichever has watched it for longer. On a tie
// it is the stored one, which another collector may have kept up to date.
func (h *Habits) Merge(stored *Habits) {
	bouts := slices.Concat(stored.Bouts, h.Bouts)
	slices.SortStableFunc(bouts, func(a, b Bout) int { return a.Ended.Compare(b.Ended) })
	h.Bouts = nil
	for _, b := range bouts {
		h.add(b)
	}
	if !h.acceptsUnit(stored.CountsRequests) {
		return
	}
	for slot, seconds := range stored.Rhythm.Seconds {
		if seconds >= h.Rhythm.Seconds[slot] {
			h.Rhythm.Load[slot], h.Rhythm.Seconds[slot] = stored.Rhythm.Load[slot], seconds
		}
	}
}

// ClimbsBehind finds the leak behind a warning that was stored without its climbs,
// so that it need not be proved again. Of the stocks that have that cause, it is
// the one that has risen most.
func ClimbsBehind(warning Cause, trends []signals.SignalTrend) (climbs []Climb) {
	var most float32
	for _, t := range trends {
		if !slices.ContainsFunc(faults[:], func(f fault) bool {
			return f.cause == warning && !f.symptom && f.stock != nil && f.stock.signal == t.Signal
		}) {
			continue
		}
		course := trend.Series{Points: t.Points}
		if from, ok := course.Climb(most, 0); ok {
			climbs, most = []Climb{{Signal: t.Signal, From: from, Top: course.Latest(), IsLeak: true}}, course.Latest().Value-from.Value
		}
	}
	return climbs
}

// forecastsWhileResuming carries on the forecasts of the climbs that are known,
// while the window of samples is too short to say more of them.
func (q *inquiry) forecastsWhileResuming() []Forecast {
	q.forecasts = q.forecasts[:0]
	for i := range faults {
		st := faults[i].stock
		if !q.settings.Forecasts || st == nil || !q.watches(st) {
			continue
		}
		if c := q.climbs[st.signal-signals.FirstStock]; c != nil && len(q.Tracker.Trend(st.signal).Points) > 1 {
			if seconds, ok := q.forecast(st, c); ok {
				q.forecasts = append(q.forecasts, Forecast{st.resource, seconds})
			}
		}
	}
	return q.forecasts
}
