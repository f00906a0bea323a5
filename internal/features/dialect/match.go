package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// Match is a rule under one spelling of its metric's name.
type Match struct {
	Dialect *Dialect
	// Channel differs between dialects, and between the native and the
	// Prometheus spelling of one. Series of two channels are never added up.
	Channel uint64
	Part    Part

	scale  float64 // stated by the name; 0 if it is not
	router *router
}

// Part says which of a timer's two numbers a metric holds.
type Part uint8

// A timer is in parts when Prometheus' _sum and _count series come untyped.
const (
	Whole Part = iota
	SumPart
	CountPart
)

// Route is what a point contributes.
type Route struct {
	*Rule
	Rank  uint8 // the rule's place in its dialect, below 64
	Terms []Term
}

// Lookup returns the rules for a metric name. An unrelated name costs one
// map look-up, because every spelling is worked out beforehand.
func Lookup(name string) []Match { return spellings[name] }

// Scale returns the factor that takes values of the given unit to the base unit.
func (m *Match) Scale(unit string) float64 {
	if m.scale != 0 {
		return m.scale
	}
	if scale, ok := scales[m.router.unit][unit]; ok {
		return scale
	}
	return 1
}

// Route returns the route of a point with these attributes, or nil if the
// point is of no use or is another dialect's.
func (m *Match) Route(attrs pcommon.Map) *Route {
	if m.Dialect.unless != "" {
		if _, ok := attrs.Get(m.Dialect.unless); ok {
			return nil
		}
	}
	for _, c := range m.router.choices {
		value, ok := attrs.Get(c.key)
		if !ok {
			value, ok = attrs.Get(c.translatedKey)
		}
		if !ok {
			continue
		}
		if route, ok := c.routes[value.Str()]; ok {
			return route
		}
	}
	return m.router.otherwise
}

// A router is a rule made ready for matching.
type router struct {
	unit      unit
	choices   []choice
	otherwise *Route
}

type choice struct {
	key, translatedKey string
	routes             map[string]*Route
}

func newRouter(rule *Rule, rank int) *router {
	route := func(terms []Term) *Route {
		if len(terms) == 0 {
			return nil
		}
		return &Route{Rule: rule, Rank: uint8(rank), Terms: terms}
	}
	r := &router{unit: rule.unit, otherwise: route(rule.terms)}
	for _, s := range rule.by {
		c := choice{s.key, translate(s.key), map[string]*Route{}}
		for value, terms := range s.terms {
			c.routes[value] = route(terms)
		}
		r.choices = append(r.choices, c)
	}
	return r
}

var spellings = spell(all)

// spell indexes the rules by every name that their metrics may arrive under.
func spell(dialects []*Dialect) map[string][]Match {
	index := map[string][]Match{}
	for i, d := range dialects {
		for rank := range d.rules {
			rule := &d.rules[rank]
			router := newRouter(rule, rank)
			for j, stem := range []string{rule.name, translate(rule.name)} {
				for name, scale := range withUnits(stem, rule.unit) {
					for suffix, part := range typeSuffixes[rule.Form] {
						index[name+suffix] = append(index[name+suffix],
							Match{Dialect: d, Channel: uint64(2*i + j), Part: part, scale: scale, router: router})
					}
				}
			}
		}
	}
	return index
}

var typeSuffixes = [...]map[string]Part{
	Level:   {"": Whole},
	Nonzero: {"": Whole},
	Counter: {"": Whole, "_total": Whole},
	Timer:   {"": Whole, "_sum": SumPart, "_count": CountPart},
}

// withUnits returns the name with and without unit suffixes, and the scale that each states.
func withUnits(name string, u unit) map[string]float64 {
	names := map[string]float64{name: 0}
	for word, scale := range scales[u] {
		names[name+"_"+word] = scale
	}
	return names
}

func translate(name string) string { return strings.ReplaceAll(name, ".", "_") }
