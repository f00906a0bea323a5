package features

import (
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/features/dialect"
)

// patience is the number of rounds for which a missing series voids the totals
// that it is part of. After that it is taken to have ended.
const patience = 3

// A series is the latest of one metric with one set of attributes.
type series struct {
	key     uint64
	route   *dialect.Route
	counter *counter // nil for a level
	time    instant
	value   float64
	fresh   bool  // it has a point in the open round
	excused bool  // its latest point had no value, so nobody waits for it
	missed  uint8 // rounds closed since its latest point, up to patience
}

// seriesKey returns a key that sorts a source's series by rule.
func seriesKey(route *dialect.Route, attributeHash uint64) uint64 {
	return uint64(route.Rank)<<56 | attributeHash&(1<<56-1)
}

// A counter is the part of a series that turns totals or deltas into rates.
type counter struct {
	delta bool
	start instant
	count float64
	// The growth that no sample has used yet, and the time that it took.
	gain, countGain float64
	span            time.Duration
}

func (c *counter) grow(gain, countGain float64, span time.Duration) {
	c.gain += gain
	c.countGain += countGain
	c.span += span
}

func (c *counter) drain() { c.gain, c.countGain, c.span = 0, 0, 0 }

// update takes in a newer point, and reports whether the counter was reset.
// previous is the time of the round before the point's, or 0.
func (s *series) update(p *point, previous instant) (reset bool) {
	if c := s.counter; c != nil {
		switch {
		case p.delta:
			if previous == 0 { // like a total, which has no rate in the first round
				break
			}
			if p.start != 0 && p.start < p.time {
				previous = p.start
			}
			c.grow(p.value, p.count, p.time-previous)
		case s.time == 0 || c.delta: // only a baseline
		case p.value < s.value || p.count < c.count || c.start != 0 && p.start > max(c.start, s.time):
			c.drain()
			reset = true
		default:
			c.grow(p.value-s.value, p.count-c.count, p.time-s.time)
		}
		c.delta, c.start, c.count = p.delta, p.start, p.count
	}
	s.time, s.value, s.missed, s.excused = p.time, p.value, 0, false
	return reset
}

// excuse notes that the series has said that it has no value.
func (s *series) excuse() {
	s.excused = true
	if s.route.Sporadic && !s.fresh {
		s.missed = patience
	}
}

// comesAndGoes reports whether a round may well lack the series: a thread
// state that no thread is in, or a delta when nothing happened.
func (s *series) comesAndGoes() bool {
	return s.route.Sporadic && (s.counter == nil || s.counter.delta)
}

// reading returns what the series adds to the round that is closing: NaN if it
// should have a value and has none, and ok false if it plays no part.
func (s *series) reading() (value, count float64, ok bool) {
	c := s.counter
	switch {
	case s.fresh && c == nil:
		return s.value, 0, true
	case c != nil && c.span > 0 && (s.fresh || s.comesAndGoes()):
		return c.gain / c.span.Seconds(), c.countGain / c.span.Seconds(), true
	case !s.fresh && s.comesAndGoes():
		return 0, 0, c != nil
	}
	return math.NaN(), math.NaN(), s.missed < patience
}

// total adds up series that are sorted by rule. Each slot is given by one rule
// alone, the first that has a value for it.
func total(all []series) dialect.Totals {
	var totals dialect.Totals
	var givenBy [dialect.SlotCount]*dialect.Rule
	for slot := range totals {
		totals[slot] = math.NaN()
	}
	for i := range all {
		value, count, ok := all[i].reading()
		if !ok {
			continue
		}
		route := all[i].route
		for _, term := range route.Terms {
			if givenBy[term.Slot] != route.Rule && math.IsNaN(totals[term.Slot]) {
				givenBy[term.Slot], totals[term.Slot] = route.Rule, 0
			}
			switch {
			case givenBy[term.Slot] != route.Rule:
			case term.Tally:
				totals[term.Slot]++
			default:
				totals[term.Slot] += term.Value*value + term.Count*count
			}
		}
	}
	return totals
}
