package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/foreshock/foreshock/topology"
)

// The limits that a zero stands for.
const (
	DefaultMaxSources   = 500_000
	DefaultMaxWorkloads = 20_000
)

const maxCustomSeries = 256

// Input says how metrics become entities and workloads. The zero value is the default.
type Input struct {
	// WorkloadAttribute names an attribute whose value, where present, is the workload's name.
	WorkloadAttribute string `mapstructure:"workload_attribute"`
	// Groups merge or rename workloads. The first that matches applies.
	Groups []Grouping `mapstructure:"groups"`
	// Include, unless empty, and Exclude pick the workloads to watch. A pattern
	// is "name", "namespace/name" or "cluster/namespace/name", and * stands for
	// any text. Include does not apply to nodes.
	Include []string `mapstructure:"include"`
	Exclude []string `mapstructure:"exclude"`
	// Series are the user's own metrics.
	Series []CustomSeries `mapstructure:"series"`

	// MaxSources bounds memory. A source is one producer's view of one entity:
	// a JVM, its container's usage and its container's limits are three. At the
	// bound, silent sources give way to new ones. Zero means 500,000.
	MaxSources int `mapstructure:"max_sources"`
	// MaxWorkloads bounds the number of models. Zero means 20,000.
	MaxWorkloads int `mapstructure:"max_workloads"`
}

// Grouping gives the workloads that match a pattern one name within their namespace.
type Grouping struct {
	// Match is the pattern.
	Match string `mapstructure:"match"`
	// Name is what the matching workloads are called.
	Name string `mapstructure:"name"`
}

// CustomSeries makes a feature of a metric. An entity's points are added up.
type CustomSeries struct {
	// Metric is the metric's name.
	Metric string `mapstructure:"metric"`
	// Feature is its name in the results. Empty means the metric's. Unless the
	// kind is custom, the name of a built-in feature makes the metric stand for it.
	Feature string `mapstructure:"feature"`
	// Kind is the kind of entity that it adds to. Empty means custom.
	Kind topology.Kind `mapstructure:"kind"`
	// Where lists attributes and the values that they must have.
	Where map[string]string `mapstructure:"where"`
	// Rate says that the metric is a counter, where neither its type nor a _total suffix does.
	Rate bool `mapstructure:"rate"`
	// Scale multiplies its values, as 0.001 turns milliseconds into seconds. Zero means 1.
	Scale float64 `mapstructure:"scale"`
}

// Validate reports a setting that is out of range.
func (c Input) Validate() error {
	var errs []error
	if c.MaxSources < 0 {
		errs = append(errs, fmt.Errorf("max_sources is %d; it must be positive, or 0 for the default of %d", c.MaxSources, DefaultMaxSources))
	}
	if c.MaxWorkloads < 0 {
		errs = append(errs, fmt.Errorf("max_workloads is %d; it must be positive, or 0 for the default of %d", c.MaxWorkloads, DefaultMaxWorkloads))
	}
	if slices.Contains(c.Include, "") || slices.Contains(c.Exclude, "") {
		errs = append(errs, errors.New(`include or exclude has an empty pattern; write "name" or "namespace/name", with * for any text`))
	}
	if len(c.Series) > maxCustomSeries {
		errs = append(errs, fmt.Errorf("series has %d entries; the limit is %d", len(c.Series), maxCustomSeries))
	}
	seen := map[[2]string]bool{}
	for _, s := range c.Series {
		s = s.WithDefaults()
		key := [2]string{string(s.Kind), s.Feature}
		if seen[key] {
			errs = append(errs, fmt.Errorf("series has the feature %q twice; give one another name with feature", s.Feature))
		}
		seen[key] = true
	}
	return errors.Join(errs...)
}

// Validate refuses half a rule.
func (g Grouping) Validate() error {
	if g.Match == "" || g.Name == "" {
		return errors.New(`a group needs both match and name, as in {match: "shop-*", name: shop}`)
	}
	return nil
}

// Validate refuses a series that could not be used.
func (s CustomSeries) Validate() error {
	s = s.WithDefaults()
	switch kinds := []topology.Kind{topology.Custom, topology.JVM, topology.Container, topology.Node}; {
	case s.Metric == "" || strings.ContainsAny(s.Metric, "*{("):
		return fmt.Errorf("metric is %q; it must be the name of one metric, with any labels under where", s.Metric)
	case strings.HasPrefix(s.Metric, "foreshock_") || strings.HasPrefix(s.Metric, "foreshock."):
		return fmt.Errorf("metric is %q; Foreshock's own results cannot be its input", s.Metric)
	case !slices.Contains(kinds, s.Kind):
		return fmt.Errorf("kind is %q; it must be one of %q", s.Kind, kinds)
	case !(s.Scale > 0) || math.IsInf(s.Scale, 0):
		return fmt.Errorf("scale is %v; it must be a positive number", s.Scale)
	}
	return nil
}

// WithDefaults fills in the feature's name, the kind and the scale, where they are left out.
func (s CustomSeries) WithDefaults() CustomSeries {
	s.Feature, s.Kind = cmp.Or(s.Feature, s.Metric), cmp.Or(s.Kind, topology.Custom)
	s.Scale = cmp.Or(s.Scale, 1)
	return s
}
