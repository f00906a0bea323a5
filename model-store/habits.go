package modelstore

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Habits is what a group has been seen to do without harm.
type Habits struct {
	Bouts []Bout
	// Load is the usual load in each hour of a weekday and then of a day at the weekend,
	// by UTC, and Seconds is for how long that hour has been watched. Both may be empty.
	Load, Seconds []float32
	// CountsRequests says that Load is in requests, and not in what stands in for them.
	CountsRequests bool
}

// Bout is a climb, or a spell of activity, that levelled off or passed by itself.
type Bout struct {
	Signal  string
	Level   float32 // the highest that it reached
	Seconds float32
	Limit   float32 // at the time, or zero
	Ended   time.Time
}

func (h *Habits) encode() wireHabits {
	w := wireHabits{Load: h.Load, Seconds: h.Seconds, CountsRequests: h.CountsRequests}
	for _, b := range h.Bouts {
		w.Bouts = append(w.Bouts, wireBout{b.Signal, b.Level, b.Seconds, b.Limit, toMillis(b.Ended)})
	}
	return w
}

func (w *wireHabits) decode() (h Habits, err error) {
	const hours = 2 * 24
	if len(w.Load)+len(w.Seconds) > 0 {
		if len(w.Load) != hours || len(w.Seconds) != hours || !areAmounts(w.Load...) || !areAmounts(w.Seconds...) {
			return h, errors.New("its load by the hour is malformed")
		}
		h.Load, h.Seconds, h.CountsRequests = w.Load, w.Seconds, w.CountsRequests
	}
	for _, b := range w.Bouts {
		if !kernel.Finite([]float32{b.Level}) || !areAmounts(b.Seconds, b.Limit) {
			return h, fmt.Errorf("a bout of %q is malformed", b.Signal)
		}
		h.Bouts = append(h.Bouts, Bout{b.Signal, b.Level, b.Seconds, b.Limit, fromMillis(b.Ended)})
	}
	return h, nil
}

// areAmounts reports whether numbers, of which there is at least one, are finite and not negative.
func areAmounts(x ...float32) bool { return kernel.Finite(x) && slices.Min(x) >= 0 }
