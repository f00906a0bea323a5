package features

import (
	"math"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/dialect"
)

// patience is the number of rounds for which a missing series voids the totals
// that it is part of. After that it is taken to have ended.
const patience = 3

// A series is the latest of one metric with one set of attributes.
type series struct {
	key       uint64
	route     *dialect.Route
	counter   *counter // nil for a level
	time      instant
	value     float64
	reclaimed float32 // a level's value at its latest fall or full collection
	fresh     bool    // it has a point in the open round
	excused   bool    // its latest point had no value, so nobody waits for it
	missed    uint8   // rounds closed since its latest point, up to patience
}

// A series' key holds, from the top, its rule's rank, so that a source's series
// are sorted by rule; its group; and a hash of its attributes.
const groupBits, hashBits = 20, 36

func seriesKey(route *dialect.Route, attrs pcommon.Map, attributeHash uint64) uint64 {
	attributeHash = route.Series(attrs, attributeHash)
	key := uint64(route.Rank) << (groupBits + hashBits)
	if group := route.Group(attrs); group != 0 {
		return key | group%(1<<groupBits)<<hashBits | attributeHash%(1<<hashBits)
	}
	return key | attributeHash%(1<<(groupBits+hashBits))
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
	if p.value < s.value {
		s.reclaimed = float32(p.value)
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

// total adds up series that are sorted by rule.
func total(all []series) dialect.Totals {
	totals := sum(all)
	if totals.CollectedOld() { // even if it reclaimed nothing
		changed := false
		for i := range all {
			if one := &all[i]; one.fresh && one.route.Terms[0].Reclaimed {
				one.reclaimed, changed = float32(one.value), true
			}
		}
		if changed {
			return sum(all)
		}
	}
	return totals
}

func sum(all []series) dialect.Totals {
	var sum dialect.Sum
	for i := range all {
		one := &all[i]
		value, count, ok := one.reading()
		if !ok {
			continue
		}
		r := dialect.Reading{Value: value, Count: count, Reclaimed: math.NaN(), Group: uint32(one.key >> hashBits % (1 << groupBits))}
		if one.fresh && one.reclaimed > 0 {
			r.Reclaimed = float64(one.reclaimed)
		}
		sum.Add(one.route, r)
	}
	return sum.Totals()
}
