package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// drift keeps a slow fault from being learned a little at a time. What is new
// to the model is learned only once it has stopped getting worse.
type drift struct {
	highest  [signals.Count]float32 // each signal's score, in its present excursion
	worsened time.Time
}

// worsening reports whether some signal is moving away from what the model knows.
func (d *drift) worsening(s *Settings, e *Evidence) bool {
	const (
		astray, back = 0.4, 0.2 // the scores at which an excursion begins and ends
		newHigh      = 1.1
	)
	away, climbing := false, false
	for signal := range signals.Count {
		f := &e.Findings[signal]
		if f.Score < back {
			d.highest[signal] = 0
		}
		if !f.Watched || explainedByLoad(e, signal) {
			continue
		}
		if f.Score > astray {
			away = true
			if f.Score > newHigh*d.highest[signal] {
				d.highest[signal], d.worsened = f.Score, e.Time
			}
		}
		// A stock's own trend shows a leak too slow to stand out between two models.
		if signal.Accumulates() && !climbing && e.Tracker.Now[signal] > f.Peak {
			_, climbing = e.Tracker.Climb(signal, f.Slack/2)
		}
	}
	return climbing || (away && e.Time.Sub(d.worsened) < s.Settle)
}

// explainedByLoad reports whether a stock has grown no more than a load beyond
// any in training could account for, as sessions and pools do.
func explainedByLoad(e *Evidence, signal signals.Signal) bool {
	return signal.Accumulates() && signal != signals.Metaspace &&
		e.Overload > 1 && e.Tracker.Now[signal] <= e.Overload*e.Findings[signal].Peak
}
