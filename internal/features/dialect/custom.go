package dialect

import (
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// CustomSeries is a metric that the user wants as a feature.
type CustomSeries struct {
	Metric, Feature string
	Kind            topology.Kind
	Where           map[string]string
	Rate            bool    // it is a counter, whatever its type says
	Scale           float64 // what its values are multiplied by
}

// Catalog holds the user's series. The zero value is empty.
type Catalog [Timer + 1]map[string][]Match

// NewCatalog makes a dialect of each series, with a rule for each form that
// its metric may turn out to have.
func NewCatalog(series []CustomSeries) Catalog {
	indexes := [...]index{Level: newIndex(), Counter: newIndex(), Timer: newIndex()}
	for i, s := range series {
		d := s.dialect()
		for rank, form := range []Form{Level, Counter, Timer} {
			indexes[form].addRule(d, len(all)+i, rank)
		}
	}
	return Catalog{Level: indexes[Level].names, Counter: indexes[Counter].names, Timer: indexes[Timer].names}
}

func (s CustomSeries) dialect() *Dialect {
	d := &Dialect{Kind: s.Kind, CustomFeature: s.Feature, where: s.Where}
	f, builtIn := sample.FeatureNamed(s.Feature)
	d.Overrides = builtIn && s.Kind != topology.Custom

	untyped, auxiliary := Level, s.Kind != topology.Custom
	var number, timer []Term
	if !d.Overrides || !f.IsReserved() {
		number, timer = scaled(Custom, s.Scale), []Term{{Slot: Custom, Count: s.Scale}}
	}
	if d.Overrides {
		number = append(number, scaled(f, s.Scale)...)
		if slices.Contains(timesSpent, f) {
			timer = append(timer, scaled(f, s.Scale)...)
		} else {
			timer = append(timer, Term{Slot: Slot(f), Count: s.Scale})
		}
		if slices.Contains(neverZero, f) {
			untyped = Nonzero
		}
		if slices.Contains(evidence[s.Kind], f) { // it is now a producer like any other
			d.CustomFeature, auxiliary = "", false
		}
	}
	counter := Counter
	switch {
	case d.Overrides && (f == sample.Restarts || f == sample.OOMKills && !s.Rate): // counts, although they only rise
		counter = Level
	case s.Rate || strings.HasSuffix(s.Metric, "_total"):
		untyped = Counter
	}
	rule := func(form Form, terms []Term) Rule {
		return Rule{name: s.Metric, Form: form, Auxiliary: auxiliary, terms: terms}
	}
	d.rules = []Rule{rule(untyped, number), rule(counter, number), rule(Timer, timer)}
	return d
}

var (
	// evidence lists the features that show that their sender is an entity of some kind.
	evidence = map[topology.Kind][]sample.Feature{
		topology.JVM: {
			sample.HeapUsed, sample.EdenUsed, sample.OldUsed, sample.OldAfterGC, sample.NonHeapUsed, sample.MetaspaceUsed,
			sample.GCTime, sample.YoungGCRate, sample.FullGCRate,
		},
		topology.Container: {sample.CPU, sample.CPUShare, sample.MemoryWorkingSet, sample.MemoryResident},
		topology.Node:      {sample.CPU, sample.CPUShare, sample.MemoryWorkingSet},
	}
	// timesSpent are a timer's sum, where other features are its count.
	timesSpent = []sample.Feature{sample.GCTime, sample.RequestTime, sample.CallTime, sample.CompileTime}
	neverZero  = []sample.Feature{
		sample.CPULimit, sample.CPURequest, sample.CPUCount, sample.HeapLimit, sample.OldLimit, sample.OldAfterGC, sample.MetaspaceLimit,
		sample.DirectLimit, sample.ThreadsLimit, sample.OpenFilesLimit, sample.MemoryLimit, sample.MemoryRequest,
	}
)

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
