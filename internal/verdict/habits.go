package verdict

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
)

// Habits is what a group has been seen to do without harm. A cache that fills or
// a weekly job looks like a fault the first time, but must not do so for ever.
// Its zero value is ready.
type Habits struct {
	Bouts  []Bout
	Rhythm trend.Rhythm
	// CountsRequests says that the rhythm is in requests, and not in what stands in for them.
	CountsRequests bool
}

// NoteLoad adds the load of one of so many replicas to the rhythm.
func (h *Habits) NoteLoad(at time.Time, t *signals.Tracker, replicas int) {
	if h.acceptsUnit(t.LoadSignal() == signals.Requests) {
		h.Rhythm.Note(at, t.Load(), float32(t.Pace.Step().Seconds())/float32(replicas))
	}
}

// acceptsUnit keeps the rhythm in one unit. Until its first request a JVM's load is in
// bytes, so the rhythm starts anew with the first requests, and then passes over a standby.
func (h *Habits) acceptsUnit(requests bool) bool {
	if requests && !h.CountsRequests {
		h.Rhythm, h.CountsRequests = trend.Rhythm{}, true
	}
	return requests == h.CountsRequests
}

// Bout is a climb, or a spell of activity, that levelled off or passed by itself.
type Bout struct {
	Signal  signals.Signal
	Level   float32 // the highest that it reached
	Seconds float32
	Limit   float32 // at the time, or zero; under another, the bout says nothing
	Ended   time.Time
}

const (
	mostBouts    = 32
	boutLifetime = 5 * 7 * day // so that a monthly job is known
)

// covers reports whether other is no worse than b. A leak is not excused by a job
// that was as high, since it takes far longer.
func (b *Bout) covers(other *Bout, leeway float32) bool {
	return b.Signal == other.Signal && b.Limit == other.Limit && other.Level <= b.Level && other.Seconds <= leeway*b.Seconds
}

func (h *Habits) add(b Bout) {
	h.Bouts = slices.DeleteFunc(h.Bouts, func(old Bout) bool { return b.covers(&old, 1) || b.Ended.Sub(old.Ended) > boutLifetime })
	h.Bouts = append(h.Bouts[max(len(h.Bouts)+1-mostBouts, 0):], b)
}

// isHabit reports whether a bout in progress is so far much like one that passed.
// With no Seconds, it is like one of any length.
func (q *inquiry) isHabit(b Bout) bool {
	const leeway = 2
	return slices.ContainsFunc(q.Habits.Bouts, func(old Bout) bool { return old.covers(&b, leeway) && q.Time.Sub(old.Ended) < boutLifetime })
}
