package features

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/sample"
)

const (
	defaultMaxSources   = 500_000
	defaultMaxWorkloads = 20_000
	maxOwnSeries        = 256
)

// Config is the user's settings. The zero value is the default.
type Config struct {
	// WorkloadAttribute names an attribute whose value, where present, is the workload's name.
	WorkloadAttribute string `mapstructure:"workload_attribute"`
	// Groups merge or rename workloads. The first that matches applies.
	Groups []Group `mapstructure:"groups"`
	// Include, unless empty, and Exclude pick the workloads to watch. A pattern
	// is "name" or "namespace/name", and * stands for any text. Include does
	// not apply to nodes.
	Include []string `mapstructure:"include"`
	Exclude []string `mapstructure:"exclude"`
	// Series are the user's own metrics.
	Series []Series `mapstructure:"series"`

	// MaxSources bounds memory. A source is one producer's view of one entity:
	// a JVM, its container's usage and its container's limits are three. At the
	// bound, silent sources give way to new ones. Zero means 500,000.
	MaxSources int `mapstructure:"max_sources"`
	// MaxWorkloads bounds the number of models. Zero means 20,000.
	MaxWorkloads int `mapstructure:"max_workloads"`
}

// Group gives the workloads that match a pattern one name within their namespace.
type Group struct {
	// Match is the pattern.
	Match string `mapstructure:"match"`
	// Name is what the matching workloads are called.
	Name string `mapstructure:"name"`
}

// Series makes a feature of a metric. An entity's points are added up.
type Series struct {
	// Metric is the metric's name.
	Metric string `mapstructure:"metric"`
	// Feature is its name in the results. Empty means the metric's.
	Feature string `mapstructure:"feature"`
	// Kind is the kind of entity that it adds to. Empty means custom.
	Kind sample.Kind `mapstructure:"kind"`
	// Where lists attributes and the values that they must have.
	Where map[string]string `mapstructure:"where"`
	// Rate says that the metric is a counter, where neither its type nor a _total suffix does.
	Rate bool `mapstructure:"rate"`
}

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	var errs []error
	if c.MaxSources < 0 {
		errs = append(errs, fmt.Errorf("max_sources is %d; it must be positive, or 0 for the default of %d", c.MaxSources, defaultMaxSources))
	}
	if c.MaxWorkloads < 0 {
		errs = append(errs, fmt.Errorf("max_workloads is %d; it must be positive, or 0 for the default of %d", c.MaxWorkloads, defaultMaxWorkloads))
	}
	if slices.Contains(c.Include, "") || slices.Contains(c.Exclude, "") {
		errs = append(errs, errors.New(`include or exclude has an empty pattern; write "name" or "namespace/name", with * for any text`))
	}
	if len(c.Series) > maxOwnSeries {
		errs = append(errs, fmt.Errorf("series has %d entries; the limit is %d", len(c.Series), maxOwnSeries))
	}
	seen := map[[2]string]bool{}
	for _, s := range c.Series {
		own := s.resolved()
		key := [2]string{string(own.Kind), own.Feature}
		if seen[key] {
			errs = append(errs, fmt.Errorf("series has the feature %q twice; give one another name with feature", own.Feature))
		}
		seen[key] = true
	}
	return errors.Join(errs...)
}

// Validate refuses half a rule.
func (g Group) Validate() error {
	if g.Match == "" || g.Name == "" {
		return errors.New(`a group needs both match and name, as in {match: "shop-*", name: shop}`)
	}
	return nil
}

// Validate refuses a series that could not be used.
func (s Series) Validate() error {
	own := s.resolved()
	switch kinds := []sample.Kind{sample.Custom, sample.JVM, sample.Container, sample.Node}; {
	case s.Metric == "" || strings.ContainsAny(s.Metric, "*{("):
		return fmt.Errorf("metric is %q; it must be the name of one metric, with any labels under where", s.Metric)
	case strings.HasPrefix(s.Metric, "foreshock_") || strings.HasPrefix(s.Metric, "foreshock."):
		return fmt.Errorf("metric is %q; Foreshock's own results cannot be its input", s.Metric)
	case !slices.Contains(kinds, own.Kind):
		return fmt.Errorf("kind is %q; it must be one of %q", s.Kind, kinds)
	}
	for f := range sample.FeatureCount {
		if own.Kind != sample.Custom && own.Feature == f.String() {
			return fmt.Errorf("the feature %q is built in; give the series another name with feature", own.Feature)
		}
	}
	return nil
}

func (s Series) resolved() dialect.OwnSeries {
	return dialect.OwnSeries{Metric: s.Metric, Feature: cmp.Or(s.Feature, s.Metric), Kind: cmp.Or(s.Kind, sample.Custom), Where: s.Where, Rate: s.Rate}
}

func (c Config) catalog() dialect.Catalog {
	var own []dialect.OwnSeries
	for _, s := range c.Series {
		own = append(own, s.resolved())
	}
	return dialect.NewCatalog(own)
}

// Recognizer returns a test for whether a Prometheus series of some name could be of use.
func (c Config) Recognizer() func(name string) bool {
	own := c.catalog()
	return func(name string) bool { return dialect.Lookup(name) != nil || own.LookupUntyped(name) != nil }
}
