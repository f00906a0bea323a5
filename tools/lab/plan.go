package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/confmap"
)

// causes gives each scenario's label. The harmless ones have none.
var causes = map[string]string{
	"leak":       "heap_leak",
	"loop":       "cpu_spin",
	"deadlock":   "deadlock",
	"poolhang":   "deadlock",
	"slowdown":   "slowdown",
	"classleak":  "class_leak",
	"loaderleak": "class_leak",
	"directleak": "native_leak",
	"connleak":   "pool_exhaustion",
	"slowcall":   "slow_dependency",
	"surge":      "",
	"warmcache":  "",
	"fullgc":     "",
	"normal":     "",
}

// shopOnly lists the faults that act on the example's requests, each with the property that it needs, if any.
var shopOnly = map[string]string{"poolhang": "", "slowdown": "", "connleak": "-Dconnections=", "slowcall": "-Ddependency.ms="}

var serviceName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

// plan says what to record. docs/lab.md describes each setting.
type plan struct {
	Concurrency int           `mapstructure:"concurrency"`
	Stagger     time.Duration `mapstructure:"stagger"`
	Training    time.Duration `mapstructure:"training"`
	Normal      time.Duration `mapstructure:"normal"`
	Onset       span          `mapstructure:"onset"`
	Course      span          `mapstructure:"course"`
	Services    []service     `mapstructure:"services"`
}

type span struct {
	From time.Duration `mapstructure:"from"`
	To   time.Duration `mapstructure:"to"`
}

type service struct {
	Name     string             `mapstructure:"name"`
	Program  string             `mapstructure:"program"`
	JDK      int                `mapstructure:"jdk"`
	Flags    string             `mapstructure:"flags"`
	Load     float64            `mapstructure:"load"`
	CPULimit float64            `mapstructure:"cpu_limit"`
	Replicas int                `mapstructure:"training_replicas"`
	Fatal    map[string]float64 `mapstructure:"fatal"`
	Runs     []string           `mapstructure:"runs"`
}

// loadPlan reads a plan and keeps the services whose names match a pattern.
func loadPlan(file, only string) (plan, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return plan{}, err
	}
	p, err := parsePlan(text)
	if err != nil {
		return plan{}, fmt.Errorf("%s: %w", file, err)
	}
	p.Services = slices.DeleteFunc(p.Services, func(s service) bool {
		matched, _ := path.Match(only, s.Name) // a bad pattern matches nothing
		return !matched
	})
	if len(p.Services) == 0 {
		return plan{}, fmt.Errorf("%s has no service that matches %q", file, only)
	}
	return p, nil
}

func parsePlan(text []byte) (p plan, err error) {
	yaml, err := confmap.NewRetrievedFromYAML(text)
	if err != nil {
		return p, err
	}
	conf, err := yaml.AsConf()
	if err != nil {
		return p, err
	}
	if err := conf.Unmarshal(&p); err != nil {
		return p, err
	}
	return p, p.validate()
}

func (p plan) validate() error {
	var errs []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	require(p.Concurrency > 0, "concurrency is %d: it must be at least 1", p.Concurrency)
	require(p.Training >= step, "training is %s: it must be at least %s", p.Training, step)
	require(p.Normal >= step, "normal is %s: it must be at least %s", p.Normal, step)
	require(p.Onset.valid(), "onset must run from at least %s to no less, as in {from: 3m, to: 5m}", step)
	require(p.Course.valid(), "course must run from at least %s to no less, as in {from: 3m, to: 7m}", step)
	seen := map[string]bool{}
	for _, s := range p.Services {
		require(serviceName.MatchString(s.Name) && !seen[s.Name], "name is %q: it must be unique, and of a-z, 0-9 and -", s.Name)
		seen[s.Name] = true
		require(s.Program == "shop" || s.Program == "opensearch", "%s: program is %q: it must be shop or opensearch", s.Name, s.Program)
		require(s.Load > 0, "%s: load is %g: it must be above 0", s.Name, s.Load)
		require(s.CPULimit > 0, "%s: cpu_limit is %g: it must be above 0", s.Name, s.CPULimit)
		require(s.Replicas >= 0, "%s: training_replicas is %d: it must be 0 or more", s.Name, s.Replicas)
		for _, scenario := range s.Runs {
			cause, known := causes[scenario]
			require(known, "%s: runs has %q: each must be one of %v", s.Name, scenario, slices.Sorted(maps.Keys(causes)))
			require(cause == "" || s.Fatal[scenario] > 0, "%s: fatal must say how much %s it takes to fail", s.Name, scenario)
			property, needsShop := shopOnly[scenario]
			require(!needsShop || s.Program == "shop", "%s: only shop can run %s", s.Name, scenario)
			require(strings.Contains(s.Flags, property), "%s: flags must have %sN for %s", s.Name, property, scenario)
		}
	}
	return errors.Join(errs...)
}

func (s span) valid() bool { return step <= s.From && s.From <= s.To }
