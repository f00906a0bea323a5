package dialect

import (
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/identity"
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

	unit   unit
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

// Group returns a hash of the pool or service that a point is of, or 0 if its
// rule has no such thing.
func (r *Rule) Group(attrs pcommon.Map) uint64 {
	var hash uint64
	if r.pool != nil {
		hash = xxh3.HashString(r.pool.name)
	}
	if name := text(attrs, r.per); name != "" {
		hash = xxh3.HashStringSeed(name, hash)
	}
	return hash
}

var kafkaClient, kafkaTopic, kafkaPartition = attributes("client.id", "client-id"), attributes("topic"), attributes("partition")

// Series returns what tells a point's series from the rule's others, given a
// hash of its name and attributes.
func (r *Rule) Series(attrs pcommon.Map, hash uint64) uint64 {
	if !r.perTopic {
		return hash
	}
	hash = xxh3.HashString(text(attrs, kafkaClient))
	if partition, ok := first(attrs, kafkaPartition); ok {
		hash = xxh3.HashStringSeed(partition.AsString(), hash)
	}
	for word := range strings.FieldsFuncSeq(text(attrs, kafkaTopic), func(c rune) bool { return c == '.' || c == '_' }) {
		hash = xxh3.HashStringSeed(word, hash)
	}
	return hash
}

// Scale returns the factor that takes values of the given unit to the base unit.
func (m *Match) Scale(unit string) float64 {
	if m.scale != 0 {
		return m.scale
	}
	if scale, ok := scales[m.unit][unit]; ok {
		return scale
	}
	return assumed[m.unit]
}

// View returns what finds the subject of the match's points, or nil.
func (m *Match) View() identity.View {
	if view := m.router.rule.view; view != nil {
		return view
	}
	return m.Dialect.View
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
	for i := range m.router.choices {
		c := &m.router.choices[i]
		if route, ok := c.routes[c.classOf(attrs)]; ok {
			return route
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
	rule       *Rule
	salt       uint64 // of the value that stands for a * in the name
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

func attributes(keys ...string) []attribute {
	list := make([]attribute, len(keys))
	for i, key := range keys {
		list[i] = newAttribute(key)
	}
	return list
}

// first returns the value of the first of the attributes that is there.
func first(attrs pcommon.Map, list []attribute) (pcommon.Value, bool) {
	for _, a := range list {
		if value, ok := a.get(attrs); ok {
			return value, true
		}
	}
	return pcommon.Value{}, false
}

func text(attrs pcommon.Map, list []attribute) string {
	if value, ok := first(attrs, list); ok {
		return value.Str()
	}
	return ""
}

type condition struct {
	attribute
	want string
}

type choice struct {
	attribute
	class  func(pcommon.Map) string
	routes map[string]*Route
}

func (c *choice) classOf(attrs pcommon.Map) string {
	if c.class != nil {
		return c.class(attrs)
	}
	if value, ok := c.get(attrs); ok {
		return value.Str()
	}
	return ""
}

func newRouter(d *Dialect, rank int) *router {
	rule := &d.rules[rank]
	route := func(terms []Term) *Route {
		if len(terms) == 0 {
			return nil
		}
		return &Route{Rule: rule, Rank: uint8(rank), Terms: terms}
	}
	r := &router{rule: rule, otherwise: route(rule.terms)}
	for _, where := range []conditions{d.where, rule.where} {
		for key, want := range where {
			r.conditions = append(r.conditions, condition{newAttribute(key), want})
		}
	}
	for _, s := range rule.by {
		c := choice{newAttribute(s.key), s.class, map[string]*Route{}}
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
		if route == nil {
			continue
		}
		only := &router{rule: r.rule, salt: xxh3.HashString(translate(value)), conditions: r.conditions, otherwise: route}
		words := strings.FieldsFunc(value, func(c rune) bool { return !inPrometheusNames(c) })
		for _, spelled := range []string{strings.ReplaceAll(value, " ", "-"), strings.Join(words, "_")} {
			routers[strings.Replace(name, "*", spelled, 1)] = only
		}
	}
	return routers
}
