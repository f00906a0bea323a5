package resample

import (
	"slices"

	"github.com/prometheus/common/model"
)

const (
	// lookback is for how long Prometheus repeats a sample, in milliseconds.
	lookback = 5 * 60 * 1000
	// fewestChanges is how many it takes to show a rhythm.
	fewestChanges = 5
)

// changes returns the samples whose value is new.
func changes(pairs []model.SamplePair) []model.SamplePair {
	return slices.CompactFunc(slices.Clone(pairs), func(a, b model.SamplePair) bool { return a.Value.Equal(b.Value) })
}

// scrapeInterval returns for how long one scrape stays on the grid at most, going
// by the liveliest of a subject's series, or 0 if none shows it.
func scrapeInterval(together []*Series) (interval model.Time) {
	for _, s := range together {
		changed := changes(s.Values)[1:] // the first sample may be old already
		if len(changed) < fewestChanges || s.Rounded {
			continue
		}
		waits := make([]model.Time, len(changed)-1)
		for i := range waits {
			waits[i] = changed[i+1].Timestamp - changed[i].Timestamp
		}
		slices.Sort(waits)
		// Unless the step divides the interval, some scrapes stay one point longer than others.
		own := waits[0]
		if usual := waits[len(waits)*9/10]; usual == own+s.step {
			own = usual
		}
		if own <= lookback && (interval == 0 || own < interval) {
			interval = own
		}
	}
	return interval
}

// smooth spreads each rise of a counter over the time in which it happened: the
// scrape interval or, where rounding hides small rises, all the time since the last.
func (s *Series) smooth(interval model.Time) {
	knots := changes(s.Values)
	if s.Rounded && len(knots) < 3 { // it says nothing of its rate
		s.Values = nil
		return
	}
	if !s.Rounded {
		spaceEvenly(knots[1:], interval, s.step)
	}
	// How fast it rose is unknown before its first change and just after its last.
	first, last := knots[min(1, len(knots)-1)].Timestamp, knots[len(knots)-1].Timestamp
	if !s.Rounded && first-knots[0].Timestamp > interval {
		first = 0
	}
	if end := s.Values[len(s.Values)-1].Timestamp; !s.Rounded && end-last >= interval {
		last = end
	}
	s.Values = slices.DeleteFunc(s.Values, func(p model.SamplePair) bool { return p.Timestamp < first || p.Timestamp > last })

	for i := range s.Values {
		pair := &s.Values[i]
		for len(knots) > 1 && knots[1].Timestamp <= pair.Timestamp {
			knots = knots[1:]
		}
		from := knots[0]
		if pair.Value = from.Value; len(knots) > 1 {
			if !s.Rounded {
				from.Timestamp = max(from.Timestamp, knots[1].Timestamp-interval)
			}
			pair.Value = between(from, knots[1], pair.Timestamp)
		}
	}
}

// spaceEvenly restores the times of successive scrapes, which the grid has
// delayed by anything up to a step. It moves none by as much as a step.
func spaceEvenly(knots []model.SamplePair, interval, step model.Time) {
	for len(knots) > 0 {
		n := 1
		for n < len(knots) && knots[n].Timestamp-knots[n-1].Timestamp <= interval && knots[n].Value > knots[n-1].Value {
			n++
		}
		run, even := knots[:n], slices.Clone(knots[:n])
		for i := 1; i < n-1; i++ {
			even[i].Timestamp = run[0].Timestamp + (run[n-1].Timestamp-run[0].Timestamp)*model.Time(i)/model.Time(n-1)
		}
		if slices.EqualFunc(run, even, func(a, b model.SamplePair) bool { return max(a.Timestamp-b.Timestamp, b.Timestamp-a.Timestamp) < step }) {
			copy(run, even)
		}
		knots = knots[n:]
	}
}
