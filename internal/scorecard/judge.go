package scorecard

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/topology"
)

const (
	// lateness is how long after a span a warning still catches it: two of the slowest usual steps.
	lateness = 2 * time.Minute
	// grace is how long after a span its replica is not judged.
	grace = 15 * time.Minute
	// apart is how long a silence must last to end an episode.
	apart = 30 * time.Minute
)

// Card is how one method did on some workloads. Its zero value is ready.
type Card struct {
	JVMDays       float64 // healthy ones
	ContainerDays float64 // healthy ones, of containers without a watched JVM
	Faults        []Outcome
	False         []Episode
	Incidents     int // what is left of False when each workload's overlapping episodes count once

	ranks [scoreCount]ranking
}

// Outcome is how a fault was met. A number that does not apply is NaN.
type Outcome struct {
	About string
	Fault
	Named         string // the cause shown for longest; empty on a miss
	First         time.Time
	Paged         bool
	LeadShare     float64
	ForecastError float64
}

// Episode is a run of warnings on a healthy replica.
type Episode struct {
	About      string
	Entity     topology.Entity // the first that warned
	Cause      string          // the first that was shown
	Start, End time.Time
	Paged      bool
	Doing      []string // as it began, and just before
}

// Add pools another card into c.
func (c *Card) Add(other *Card) {
	c.JVMDays += other.JVMDays
	c.ContainerDays += other.ContainerDays
	c.Faults = append(c.Faults, other.Faults...)
	c.False = append(c.False, other.False...)
	c.Incidents += other.Incidents
	for i := range c.ranks {
		c.ranks[i].add(&other.ranks[i])
	}
}

type causeTimes [math.MaxUint8 + 1]time.Duration

// evidence is what was said during one fault.
type evidence struct {
	first                   time.Time
	paged                   bool
	shown, shownByContainer causeTimes
	forecastErrors          []float64
	scores                  [][scoreCount]float32
}

// A window is a span in the moments' own unit.
type window struct {
	onset, end, failure int64
	*evidence
}

// Judge compares the log with the truth.
func (l *Log) Judge(labels *Labels) *Card {
	seen := make([]evidence, len(labels.Faults))
	windows := map[string][]window{}
	for i, f := range labels.Faults {
		for _, s := range f.Spans {
			w := window{onset: s.Onset.UnixNano(), end: s.End.UnixNano(), evidence: &seen[i]}
			if !s.Failure.IsZero() {
				w.failure = s.Failure.UnixNano()
			}
			windows[s.Replica] = append(windows[s.Replica], w)
		}
	}
	hasJVM := map[string]bool{}
	for _, t := range l.tracks {
		if t.entity.Kind == topology.JVM {
			hasJVM[ReplicaOf(t.entity.Name)] = true
		}
	}

	c := &Card{}
	var alarms []Episode
	for _, t := range l.tracks {
		replica := ReplicaOf(t.entity.Name)
		// A JVM stands for its container, but for the container's warnings.
		counts := t.entity.Kind == topology.JVM || !hasJVM[replica]
		var healthy time.Duration
		for i := range t.moments {
			m := &t.moments[i]
			if w := windowAt(windows[replica], m.nanos); w != nil {
				w.note(m, t.step(i), counts)
				continue
			}
			if counts {
				healthy += t.step(i)
				for s, score := range m.scores {
					c.ranks[s].at(score).healthy++
				}
			}
			if m.cause != 0 {
				alarms = extend(alarms, Episode{Entity: t.entity, Cause: l.causes[m.cause-1], Start: m.time(), End: m.time(), Paged: m.pages})
			}
		}
		if t.entity.Kind == topology.JVM {
			c.JVMDays += healthy.Hours() / 24
		} else {
			c.ContainerDays += healthy.Hours() / 24
		}
	}
	c.addFalse(alarms, labels)
	for i, f := range labels.Faults {
		c.Faults = append(c.Faults, l.outcome(labels.About, f, &seen[i]))
		for _, scores := range seen[i].scores {
			for s, score := range scores {
				b := c.ranks[s].at(score)
				b.faulty++
				b.faults += 1 / float64(len(seen[i].scores))
			}
		}
	}
	return c
}

// windowAt returns the latest window that holds a time, with its grace, or nil.
func windowAt(windows []window, nanos int64) (found *window) {
	for i := range windows {
		if w := &windows[i]; w.onset <= nanos && nanos <= w.end+int64(grace) && (found == nil || w.onset > found.onset) {
			found = w
		}
	}
	return found
}

func (w *window) note(m *moment, step time.Duration, counts bool) {
	if counts && m.nanos <= w.end {
		w.scores = append(w.scores, m.scores)
	}
	if m.cause == 0 || m.nanos > w.end+int64(lateness) {
		return
	}
	if w.first.IsZero() || m.time().Before(w.first) {
		w.first = m.time()
	}
	w.paged = w.paged || m.pages
	if counts {
		w.shown[m.cause] += max(step, 1)
	} else {
		w.shownByContainer[m.cause] += max(step, 1)
	}
	if forecast := float64(m.forecast); m.nanos < w.failure && !math.IsNaN(forecast) {
		left := time.Duration(w.failure - m.nanos).Seconds()
		w.forecastErrors = append(w.forecastErrors, math.Abs(forecast-left)/left)
	}
}

func (l *Log) outcome(about string, f Fault, e *evidence) Outcome {
	o := Outcome{About: about, Fault: f, First: e.first, Paged: e.paged, LeadShare: math.NaN(), ForecastError: Median(e.forecastErrors)}
	if e.first.IsZero() {
		return o
	}
	// A container cannot know what goes on inside its JVM, so it names the fault only if that says nothing.
	shown := cmp.Or(e.shown, e.shownByContainer)
	o.Named = l.causes[slices.Index(shown[:], slices.Max(shown[:]))-1]
	if onset, failure, _ := f.Period(); !failure.IsZero() {
		o.LeadShare = max(0, failure.Sub(e.first).Seconds()/failure.Sub(onset).Seconds())
	}
	return o
}

// extend adds next to the last episode if that is of its replica and recent, and else appends it.
func extend(episodes []Episode, next Episode) []Episode {
	if len(episodes) > 0 {
		last := &episodes[len(episodes)-1]
		if ReplicaOf(last.Entity.Name) == ReplicaOf(next.Entity.Name) && !next.Start.Before(last.Start) && next.Start.Sub(last.End) <= apart {
			if next.End.After(last.End) {
				last.End = next.End
			}
			last.Paged = last.Paged || next.Paged
			return episodes
		}
	}
	return append(episodes, next)
}

// addFalse joins the episodes of each replica's entities, and counts the workload's incidents.
func (c *Card) addFalse(alarms []Episode, labels *Labels) {
	slices.SortStableFunc(alarms, func(a, b Episode) int {
		return cmp.Or(cmp.Compare(ReplicaOf(a.Entity.Name), ReplicaOf(b.Entity.Name)), a.Start.Compare(b.Start))
	})
	for _, e := range alarms {
		c.False = extend(c.False, e)
	}
	slices.SortStableFunc(c.False, func(a, b Episode) int { return a.Start.Compare(b.Start) })
	var incidents []Episode
	for i := range c.False {
		e := &c.False[i]
		e.About, e.Doing = labels.About, labels.Doing(ReplicaOf(e.Entity.Name), e.Start.Add(-apart), e.Start)
		incidents = extend(incidents, Episode{Start: e.Start, End: e.End})
	}
	c.Incidents = len(incidents)
}
