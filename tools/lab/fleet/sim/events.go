package sim

import (
	"cmp"
	"math"
	"slices"
)

const drained = "traffic drained"

// An event is a harmless thing that goes on for a while.
type event struct {
	what       string
	start, end float64
	oldestOnly bool // it concerns one replica

	effect func(e *effects, strength float64)
	ramp   float64 // seconds in which the strength rises and falls
	surge  float64 // unless 0, demand as a multiple of the usual peak
	unseen bool    // no metrics arrive
	evicts bool    // the replica is replaced
}

// strength is the mean over the step that ends at t, since a blip may be shorter than that.
func (e *event) strength(t, dt float64) float64 {
	if e.ramp > 0 {
		return clamp(min(t-e.start, e.end-t)/e.ramp, 0, 1)
	}
	return max(0, min(t, e.end)-max(t-dt, e.start)) / dt
}

// drawEvents returns the events from the processes' start until some time, in order.
func (w *Workload) drawEvents(until float64) (events []event) {
	d := newDice(w.seed, w.index, eventStream)
	atRandom := func(meanGap, shortest, longest float64, draw func() event) {
		for t := meanGap * d.ExpFloat64(); t < until; t += meanGap * d.ExpFloat64() {
			e := draw()
			e.start, e.end = t, t+d.spread(shortest, longest)
			events, t = append(events, e), e.end
		}
	}
	job := func(what string, period, length, size float64) {
		cpu, threads, oldestOnly := size*w.cpus*d.between(0.15, 0.3), math.Round(d.between(2, 16)), d.chance(0.6)
		// Each job holds half of what the heap is sized for, since the two may coincide.
		for t := math.Floor(d.between(0, period)/hour)*hour - w.intoWeek() - 4*week; t < until; t += period {
			scale := d.between(0.8, 1)
			events = append(events, event{what: what, start: t, end: t + length*d.jitter(0.15), oldestOnly: oldestOnly, effect: func(e *effects, s float64) {
				e.cpu, e.live = e.cpu+s*cpu*scale, e.live+s*scale*w.jobMemory/2
				e.threads, e.files, e.heldConnections = e.threads+s*threads, e.files+2*s*threads, e.heldConnections+2*s
			}})
		}
	}
	if d.chance(0.5) {
		job("nightly job", day, d.spread(10*minute, 90*minute), 1)
	}
	if d.chance(0.3) {
		job("weekly job", week, d.spread(30*minute, 4*hour), 1.3)
	}
	atRandom(8*day, 20*minute, 4*hour, func() event {
		return event{what: "surge", surge: d.between(1.3, 2), ramp: d.between(1, 8) * minute}
	})
	atRandom(12*day, 10*minute, 2*hour, func() event {
		return event{what: drained, oldestOnly: d.chance(0.6), effect: func(e *effects, s float64) { e.traffic *= 1 - s }}
	})
	atRandom(10*day, minute, 2*minute, func() event { return event{what: "node drain", oldestOnly: true, evicts: true} })
	atRandom(3*day, 10, 90, func() event {
		slower := d.spread(2, 8)
		return event{what: "dependency blip", effect: func(e *effects, s float64) {
			e.callDelay, e.queryTime = e.callDelay+s*(slower-1)*w.callTime, e.queryTime*(1+s*(slower-1)/3)
		}}
	})
	atRandom(4*day, 10, 90, func() event {
		share := d.spread(0.02, 0.25)
		return event{what: "error blip", oldestOnly: d.chance(0.4), effect: func(e *effects, s float64) { e.errors += s * share }}
	})
	atRandom(6*day, 2*minute, 45*minute, func() event { return event{what: "gap in metrics", unseen: true} })
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.start, b.start) })
	return events
}

// lead is what the leader does beside serving.
func (w *Workload) lead(e *effects) {
	e.cpu, e.threads, e.files, e.live = e.cpu+w.leaderShare*w.cpus, e.threads+12, e.files+30, e.live+w.sessions/2
}

// hidesFaults reports whether an event could cure a short fault or keep it from view. The two never coincide.
func hidesFaults(e event) bool { return e.evicts || e.unseen || e.what == drained }
