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
	number := len(all)
	for _, s := range series {
		for _, d := range s.dialects() {
			for rank, form := range []Form{Level, Counter, Timer} {
				indexes[form].addRule(d, number, rank)
			}
			number++
		}
	}
	return Catalog{Level: indexes[Level].names, Counter: indexes[Counter].names, Timer: indexes[Timer].names}
}

func (s CustomSeries) dialects() []*Dialect {
	switch f, builtIn := sample.FeatureNamed(s.Feature); {
	case !builtIn || s.Kind == topology.Custom:
		return []*Dialect{s.watched()}
	case f.IsReserved():
		return []*Dialect{s.mappedOnto(f)}
	default: // a stored model may have the series as an input
		return []*Dialect{s.watched(), s.mappedOnto(f)}
	}
}

// watched makes the series a feature of its own.
func (s CustomSeries) watched() *Dialect {
	return s.dialect(Level, Counter, Term{Slot: Custom, Count: s.Scale}, s.Kind != topology.Custom)
}

// mappedOnto makes the series stand for a built-in feature.
func (s CustomSeries) mappedOnto(f sample.Feature) *Dialect {
	level, counter, timer := Level, Counter, Term{Slot: Slot(f), Count: s.Scale}
	switch {
	case slices.Contains(neverZero, f):
		level = Nonzero
	case slices.Contains(timesSpent, f):
		timer.Value, timer.Count = s.Scale, 0
	case f == sample.Restarts, f == sample.OOMKills: // counts so far
		counter = Level
	}
	isEvidence := slices.Contains(evidence[s.Kind], f)
	d := s.dialect(level, counter, timer, !isEvidence)
	d.Overrides = true
	if isEvidence { // it is a producer like any other
		d.CustomFeature = ""
	}
	return d
}

// dialect has a rule for an untyped number, one for a counter and one for a timer.
func (s CustomSeries) dialect(untyped, counter Form, timer Term, auxiliary bool) *Dialect {
	if s.Rate || strings.HasSuffix(s.Metric, "_total") {
		untyped = counter
	}
	rule := func(form Form, terms []Term) Rule {
		return Rule{name: s.Metric, Form: form, Auxiliary: auxiliary, terms: terms}
	}
	number := scaled(timer.Slot, s.Scale)
	return &Dialect{Kind: s.Kind, CustomFeature: s.Feature, where: s.Where, rules: []Rule{
		rule(untyped, number), rule(counter, number), rule(Timer, []Term{timer}),
	}}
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
		sample.CodeCacheLimit, sample.ConnectionsLimit, sample.WorkersLimit,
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
