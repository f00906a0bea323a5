package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

// Match is a rule under one spelling of its metric's name.
type Match struct {
	Dialect *Dialect
	// Channel differs between dialects, and between the native and the
	// Prometheus spelling of one. Series of two channels are never added up.
	Channel uint64
	Scraped bool // it is the Prometheus spelling
	Part    Part
	Salt    uint64 // tells apart the series that one rule has under several names

	scale  float64 // 0 if only the metric's unit can tell
	router *router
}

// Part says which of a timer's two numbers a metric holds.
type Part uint8

// A timer is in parts when its sum and its count come as plain numbers.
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
	return assumed[m.router.unit]
}

// Accepts reports whether a point with these attributes is of the match's
// dialect, and not of another that uses the same name.
func (m *Match) Accepts(attrs pcommon.Map) bool {
	for _, c := range m.router.conditions {
		value, ok := c.get(attrs)
		if ok != (c.want != absent) || ok && c.want != present && value.AsString() != c.want {
			return false
		}
	}
	return true
}

// Route returns the route of an accepted point, or nil if it is of no use.
func (m *Match) Route(attrs pcommon.Map) *Route {
	for _, c := range m.router.choices {
		if value, ok := c.get(attrs); ok {
			if route, ok := c.routes[value.Str()]; ok {
				return route
			}
		}
	}
	return m.router.otherwise
}

// Memo remembers routes, since a fleet sends the same few series over and
// over. Its zero value is ready.
type Memo [2048]struct {
	router *router
	series uint64
	route  *Route
}

// Route is m.Route, given a hash of the metric's name and all the attributes.
func (memo *Memo) Route(m *Match, attrs pcommon.Map, series uint64) *Route {
	slot := &memo[(series+m.Channel)%uint64(len(memo))]
	if slot.router != m.router || slot.series != series {
		slot.router, slot.series, slot.route = m.router, series, m.Route(attrs)
	}
	return slot.route
}

// A router is a rule made ready for matching.
type router struct {
	unit       unit
	conditions []condition
	choices    []choice
	otherwise  *Route
}

type attribute struct{ key, translated string }

func newAttribute(key string) attribute { return attribute{key, translate(key)} }

func (a attribute) get(attrs pcommon.Map) (pcommon.Value, bool) {
	value, ok := attrs.Get(a.key)
	if !ok && a.translated != a.key {
		return attrs.Get(a.translated)
	}
	return value, ok
}

type condition struct {
	attribute
	want string
}

type choice struct {
	attribute
	routes map[string]*Route
}

func newRouter(d *Dialect, rank int) *router {
	rule := &d.rules[rank]
	route := func(terms []Term) *Route {
		if len(terms) == 0 {
			return nil
		}
		return &Route{Rule: rule, Rank: uint8(rank), Terms: terms}
	}
	r := &router{unit: rule.unit, otherwise: route(rule.terms)}
	for _, where := range []conditions{d.where, rule.where} {
		for key, want := range where {
			r.conditions = append(r.conditions, condition{newAttribute(key), want})
		}
	}
	for _, s := range rule.by {
		c := choice{newAttribute(s.key), map[string]*Route{}}
		for value, terms := range s.terms {
			c.routes[value] = route(terms)
		}
		r.choices = append(r.choices, c)
	}
	return r
}

// expand returns the routers of a name: one, or with a * one for each value
// that may stand there.
func (r *router) expand(name string) map[string]*router {
	if !strings.Contains(name, "*") {
		return map[string]*router{name: r}
	}
	routers := map[string]*router{}
	for value, route := range r.choices[0].routes {
		if route != nil {
			routers[strings.Replace(name, "*", strings.ReplaceAll(value, " ", "-"), 1)] = &router{unit: r.unit, otherwise: route}
		}
	}
	return routers
}

// An index holds rules by every name that their metrics may arrive under.
type index map[string][]Match

var spellings = func() index {
	x := index{}
	for i, d := range all {
		for rank := range d.rules {
			x.addRule(d, i, rank)
		}
	}
	return x
}()

func (x index) addRule(d *Dialect, number, rank int) {
	rule, router := &d.rules[rank], newRouter(d, rank)
	add := func(pattern string, u unit, suffixes map[string]Part) {
		for name, router := range router.expand(pattern) {
			for _, stem := range slices.Compact([]string{name, translate(name)}) {
				m := Match{Dialect: d, Channel: uint64(2 * number), Scraped: !strings.Contains(stem, "."), router: router}
				if m.Scraped {
					m.Channel++
				}
				for spelled, scale := range withUnits(stem, u) {
					for suffix, part := range suffixes {
						m.scale, m.Part, m.Salt = scale, part, xxh3.HashString(name)+uint64(part)
						x[spelled+suffix] = append(x[spelled+suffix], m)
					}
				}
			}
		}
	}
	if rule.count != "" {
		add(rule.name, rule.unit, map[string]Part{"": SumPart, "_total": SumPart})
		add(rule.count, unitless, map[string]Part{"": CountPart, "_total": CountPart})
		return
	}
	for _, name := range append([]string{rule.name}, rule.also...) {
		add(name, rule.unit, typeSuffixes[rule.Form])
	}
}

var typeSuffixes = [...]map[string]Part{
	Level:   {"": Whole},
	Nonzero: {"": Whole},
	Counter: {"": Whole, "_total": Whole},
	Timer:   {"": Whole, "_sum": SumPart, "_count": CountPart},
}

// withUnits returns the name with and without unit suffixes, and the scale that each states.
func withUnits(name string, u unit) map[string]float64 {
	names := map[string]float64{name: u.onlyScale()}
	for word, scale := range scales[u] {
		names[name+"_"+word] = scale
	}
	return names
}

var notInPrometheusNames = regexp.MustCompile(`[^\w:]`)

func translate(name string) string { return notInPrometheusNames.ReplaceAllString(name, "_") }
