package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/topology"
)

// CustomSeries is a metric that the user wants as a feature.
type CustomSeries struct {
	Metric, Feature string
	Kind            topology.Kind
	Where           map[string]string
	Rate            bool // it is a counter, whatever its type says
}

// Catalog holds the user's series. The zero value is empty.
type Catalog [Timer + 1]index

// NewCatalog makes a dialect of each series, with a rule for each form that
// its metric may turn out to have.
func NewCatalog(series []CustomSeries) Catalog {
	c := Catalog{Level: {}, Counter: {}, Timer: {}}
	for i, s := range series {
		rule := func(form Form, terms []Term) Rule {
			return Rule{name: s.Metric, Form: form, Auxiliary: s.Kind != topology.Custom, terms: terms}
		}
		untyped := Level
		if s.Rate || strings.HasSuffix(s.Metric, "_total") {
			untyped = Counter
		}
		d := &Dialect{Kind: s.Kind, CustomFeature: s.Feature, where: s.Where, rules: []Rule{
			rule(untyped, into(Custom)), rule(Counter, into(Custom)), rule(Timer, []Term{{Slot: Custom, Count: 1}}),
		}}
		for rank, form := range []Form{Level, Counter, Timer} {
			c[form].addRule(d, len(all)+i, rank)
		}
	}
	return c
}

// Lookup returns the rules for a metric.
func (c *Catalog) Lookup(m pmetric.Metric) []Match {
	switch name := m.Name(); {
	case len(c[Level]) == 0:
		return nil
	case m.Type() == pmetric.MetricTypeSum && m.Sum().IsMonotonic():
		return c[Counter][name]
	case m.Type() == pmetric.MetricTypeSum, m.Type() == pmetric.MetricTypeGauge:
		return c.LookupUntyped(name)
	default:
		return c[Timer][name]
	}
}

// LookupUntyped returns the rules for a untyped number of the given name, which
// is all that a Prometheus server keeps of a counter or a timer.
func (c *Catalog) LookupUntyped(name string) []Match {
	for _, form := range []Form{Level, Counter} {
		if matches := c[form][name]; matches != nil {
			return matches
		}
	}
	return c[Timer][name]
}
