package dialect

import (
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// A Sum adds up one round's series, which must come in order of rule. Each slot
// is given by one rule alone, the first that has a value for it.
type Sum struct {
	totals  Totals
	givenBy [SlotCount]*Rule
	pools   map[uint32]poolReading
}

// Reading is what one series adds to a round. NaN voids the totals that it is part of.
type Reading struct {
	Value, Count float64
	Reclaimed    float64 // see Term
	Group        uint32  // see Rule.Group
}

// Add takes in a series.
func (s *Sum) Add(route *Route, r Reading) {
	if route.pool != nil {
		s.addToPool(route, r)
		return
	}
	for _, term := range route.Terms {
		total, givenBy := &s.totals[term.Slot], &s.givenBy[term.Slot]
		if *givenBy != route.Rule && (*givenBy == nil || math.IsNaN(*total)) {
			*givenBy, *total = route.Rule, 0
		}
		switch {
		case *givenBy != route.Rule:
		case term.Tally:
			*total++
		case term.Reclaimed:
			*total += r.Reclaimed
		default:
			*total += term.Value*r.Value + term.Count*r.Count
		}
	}
}

func (s *Sum) addToPool(route *Route, r Reading) {
	if s.pools == nil {
		s.pools = map[uint32]poolReading{}
	}
	pool, ok := s.pools[r.Group]
	if !ok {
		pool = newPoolReading(route.pool)
	}
	// Pools may share a name. The fullest figures then stand for them.
	if figure := &pool.figures[route.Terms[0].Slot-poolUsed]; math.IsNaN(*figure) || r.Value > *figure {
		*figure = r.Value
	}
	s.pools[r.Group] = pool
}

// Totals returns the result.
func (s *Sum) Totals() Totals {
	t := s.totals
	for slot, rule := range &s.givenBy {
		if rule == nil {
			t[slot] = math.NaN()
		}
	}
	for _, sum := range sums {
		total, found := 0.0, false
		for _, part := range sum.parts {
			if s.givenBy[part] != nil {
				total, found = total+t[part], true
			}
		}
		if found {
			t[sum.feature] = total
		}
	}
	if t[rpcRequests] > 0 && s.givenBy[rpcTime] == nil { // the time of only some requests would be no latency
		t[sample.RequestTime] = math.NaN()
	}
	if s.pools != nil {
		choosePools(s.pools, (*sample.Values)(t[:sample.FeatureCount]))
	}
	return t
}
