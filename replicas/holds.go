package replicas

import (
	"math"
	"time"
)

// holdFor is how long a doubt that nothing resolves may block shrinking.
func (s *Settings) holdFor() time.Duration { return 3 * s.ShrinkAfter }

// roster works out how many replicas should be reporting.
type roster struct {
	size     int // without the cluster's word: how many there were when none was missed
	complete time.Time
}

// missing returns how many serving replicas are not among the measured. Where
// only their own reports tell, one that leaves without being advised to is
// missed for a while.
func (r *roster) missing(s *Settings, o *Observation, measured, advised int) int {
	expected := len(o.Replicas)
	switch {
	case o.Desired >= 0 && o.Ready > 0:
		expected = min(o.Desired, o.Ready)
	case o.Desired >= 0:
		expected = o.Desired
	case o.Time.Sub(r.complete) < s.holdFor():
		expected = max(expected, min(r.size, advised))
	}
	if measured >= expected || r.complete.IsZero() {
		r.size, r.complete = len(o.Replicas), o.Time
	}
	return max(expected-measured, 0)
}

// vouchedFor reports whether the missing replicas are surely serving: the
// cluster says so, and has had the time to notice if they had left.
func (r *roster) vouchedFor(o *Observation) bool {
	return o.Ready > 0 && o.Time.Sub(r.complete) > max(90*time.Second, 3*o.Step)
}

// fall notices load that has dropped as it never does. An outage upstream looks
// like that, and ends with all the load returning at once.
type fall struct {
	floor float64 // demand under this is abnormal
	since time.Time
}

// turn sets the floor at half of the lowest demand in the last hour, and in the
// same two hours of yesterday and of last week.
func (f *fall) turn(h *Minutes) {
	if !f.since.IsZero() {
		return
	}
	const shortest, falling = 20, 2 // minutes
	n := len(h.Values)
	recent := span(h.Values, n-hour, n-falling)
	if f.floor = 0; countKnown(recent) >= shortest {
		f.floor = square(lowest([]float32{
			lowest(recent), lowest(span(h.Values, n-day-hour, n-day+hour)), lowest(span(h.Values, n-week-hour, n-week+hour)),
		})) / 2
	}
}

func (f *fall) holds(s *Settings, now time.Time, demand float64) bool {
	switch {
	case demand >= f.floor:
		f.since = time.Time{}
	case f.since.IsZero():
		f.since = now
	case now.Sub(f.since) >= s.holdFor():
		*f = fall{} // this is the new normal
	}
	return !f.since.IsZero()
}

// backlog follows waiting work by a quick and a slow running mean.
type backlog struct {
	quick, slow float64
	jitter      jitter
	measured    time.Time
}

func (b *backlog) rising(o *Observation) bool {
	if math.IsNaN(o.Backlog) {
		return false
	}
	span, since := max(time.Minute, o.Step), o.Time.Sub(b.measured)
	b.quick += (o.Backlog - b.quick) * weight(since, span)
	b.slow += (o.Backlog - b.slow) * weight(since, 5*span)
	b.jitter.add(o.Backlog, weight(since, 5*span))
	b.measured = o.Time
	return b.quick-b.slow > max(2*b.jitter.size(), 0.5)
}

// jitter is how much a series moves from one reading to the next. A single
// step, however large, adds nothing: it takes two moves in a row.
type jitter struct{ sum, weight, last, lastMove float64 }

func (j *jitter) add(value, weight float64) {
	move := math.Abs(value - j.last)
	j.sum += (min(move, j.lastMove) - j.sum) * weight
	j.weight += (1 - j.weight) * weight
	j.last, j.lastMove = value, move
}

func (j *jitter) size() float64 { return j.sum / max(j.weight, 1e-9) }
