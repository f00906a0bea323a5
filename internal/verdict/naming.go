package verdict

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/signals"
)

// name sets the warning. When one begins, it returns the time from which the fault may have been under way.
func (q *inquiry) name(found *findings) (onset time.Time) {
	root := q.likeliestRoot()
	switch {
	case root < 0:
		q.warning, q.urgent = None, false
		return onset
	case q.warning == None && slices.Contains(found.evident[:root], true): // a likelier one may be about to be found
		return onset
	case q.warning == None:
		q.named, q.since, onset = root, q.Time, q.onsetOf(&faults[root])
	case q.shouldRename(root, found):
		q.named = root
	}
	q.noteRoom()
	q.warning, q.urgent = faults[q.named].cause, q.hurt.on || slices.Contains(found.urgent[:], true)
	return onset
}

func (q *inquiry) noteRoom() {
	st := faults[q.named].stock
	q.hasRoom = st != nil && !(q.share(st.signal) > st.tight())
}

// shouldRename keeps a warning to its first cause, since what follows is mostly what that brings about.
func (q *inquiry) shouldRename(root int, found *findings) bool {
	if !q.alarms[q.named].on {
		return found.evident[root] // or else that is ending too
	}
	isNewEmergency := found.urgent[root] && !q.urgent
	return faults[q.named].symptom || q.isBystander(q.named) || isNewEmergency
}

// likeliestRoot returns the first fault whose alarm is on, with bystanders last, or -1.
func (q *inquiry) likeliestRoot() int {
	for i, a := range q.alarms {
		if a.on && !q.isBystander(i) {
			return i
		}
	}
	return slices.IndexFunc(q.alarms[:], func(a alarm) bool { return a.on })
}

// isBystander reports whether a fault is a leak with too much room left to be what hurts users.
func (q *inquiry) isBystander(i int) bool {
	const half = 0.5
	return faults[i].stock != nil && q.hurt.on && q.share(faults[i].stock.signal) < half
}

func (q *inquiry) onsetOf(f *fault) time.Time {
	const unseen = 2 // a fault may have been growing for as long again
	seconds := unseen * q.hold(f.lasts)
	if f.stock != nil && q.climbs[f.stock.signal-signals.FirstStock] != nil { // its alarm may outlast it by a sample
		seconds = q.Tracker.Present(f.stock.signal).At - q.climbs[f.stock.signal-signals.FirstStock].From.At
	}
	return q.Time.Add(-time.Duration(seconds) * time.Second)
}
