// Package config holds the settings that users write for the foreshock
// connector. The offline commands read the same ones.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// Preset selects the form of the detectors.
type Preset string

// The presets.
const (
	DefaultPreset   Preset = "default"
	PublishedPreset Preset = "published" // the papers' inputs, sizes and rules
)

// Validate refuses an unknown preset.
func (p Preset) Validate() error {
	if p != DefaultPreset && p != PublishedPreset {
		return fmt.Errorf("preset is %q; it must be %q or %q", string(p), DefaultPreset, PublishedPreset)
	}
	return nil
}

// Pipeline says how samples are learned from, scored and turned into advice.
type Pipeline struct {
	// Preset is the form of the detectors: default, or published for the papers' inputs, sizes and rules.
	Preset   Preset            `mapstructure:"preset"`
	Learning Learning          `mapstructure:"learning"`
	Replicas replicas.Settings `mapstructure:"replicas"`
	// Detectors lists those that count towards the anomaly score: lstm, rbm,
	// kmeans. Empty means all three.
	Detectors []string `mapstructure:"detectors"`
	// Threshold divides every score, so above 1 it takes more to warn. With
	// labelled failures, `foreshock eval --fit` finds the best one.
	Threshold float64 `mapstructure:"threshold"`
	// Forecasts turns on the forecasts of exhaustion, and the warnings that need no
	// model of a leak, a full heap or code cache, long collections and memory at its limit.
	Forecasts bool `mapstructure:"forecasts"`
	// ExpireAfter is how long a silent entity is still reported. Zero means
	// four of its own steps, and at least five seconds.
	ExpireAfter time.Duration `mapstructure:"expire_after"`
}

// Learning says when models are trained.
type Learning struct {
	// The first model needs MinSamples healthy samples, pooled over a
	// workload's replicas, that span MinSpan. Each replica contributes 16 at a time.
	MinSamples int           `mapstructure:"min_samples"`
	MinSpan    time.Duration `mapstructure:"min_span"`
	// MinLifetime is how long one of a workload's processes must have run before
	// anything is trained or stored for it, which leaves out jobs and tools. Zero
	// means 10m, or MinSpan if that is shorter.
	MinLifetime time.Duration `mapstructure:"min_lifetime"`
	// WarmUp is how long a new process's activity says nothing about its health.
	WarmUp time.Duration `mapstructure:"warm_up"`
	// MinRetrainInterval is the wait between a young model and the next, or half
	// of it if something new has been learned. Zero means 10m, or MinSpan if that is shorter.
	MinRetrainInterval time.Duration `mapstructure:"min_retrain_interval"`
	// RetrainEvery is the longest time between two models. Young ones are
	// replaced sooner.
	RetrainEvery time.Duration `mapstructure:"retrain_every"`
	// SettleAfter is how long a process counts as young, and so is not compared with
	// its peers. It is also how long unusual activity is learned before it is withheld
	// as a possible fault. Zero means 10m, or MinSpan if that is shorter.
	SettleAfter time.Duration `mapstructure:"settle_after"`
	// AdoptAfter is when a lasting change that is no known fault, or one in a custom
	// series, is learned as normal. A known fault is never learned while it lasts.
	AdoptAfter time.Duration `mapstructure:"adopt_after"`
	// Frozen scores with the stored models and never changes them.
	Frozen bool `mapstructure:"frozen"`
	// RollBack lists workloads, as name or namespace/name, that go back to the
	// model before their latest and stay frozen while they are listed. That holds
	// in every cluster; cluster/namespace/name picks one.
	RollBack []string `mapstructure:"roll_back"`
	// CPUBudget is the share of one core that training may take, averaged over time.
	CPUBudget float64 `mapstructure:"cpu_budget"`
}

// DefaultPipeline returns settings that need no tuning.
func DefaultPipeline() Pipeline {
	return Pipeline{
		Preset: DefaultPreset,
		Learning: Learning{
			MinSamples: 48, MinSpan: 10 * time.Minute, WarmUp: 2 * time.Minute,
			RetrainEvery: 6 * time.Hour, AdoptAfter: 24 * time.Hour, CPUBudget: 0.25,
		},
		Replicas:  replicas.DefaultSettings(),
		Threshold: 1,
		Forecasts: true,
	}
}

// The range of min_samples.
const (
	FewestSamples = 32 // no model is trained on less
	mostSamples   = 2048
)

// WithDefaults fills in the durations that are left at zero.
func (l Learning) WithDefaults() Learning {
	// A min_span under 10m lowers these too, or they would delay the first model.
	usual := min(10*time.Minute, l.MinSpan)
	l.MinLifetime, l.SettleAfter, l.MinRetrainInterval = cmp.Or(l.MinLifetime, usual), cmp.Or(l.SettleAfter, usual), cmp.Or(l.MinRetrainInterval, usual)
	return l
}

// RollsBack reports whether a workload is to use the model before its latest.
func (l Learning) RollsBack(w topology.Workload) bool {
	return slices.Contains(l.RollBack, w.String()) || slices.Contains(l.RollBack, w.WithoutCluster().String())
}

// Freezes reports whether a workload's models must stay as they are.
func (l Learning) Freezes(w topology.Workload) bool { return l.Frozen || l.RollsBack(w) }

// Validate names each wrong setting and what is allowed.
func (l Learning) Validate() error {
	errs := []error{atLeast("min_span", l.MinSpan, time.Second)}
	l.MinSpan = max(l.MinSpan, time.Second) // or the defaults that follow it would be blamed too
	l = l.WithDefaults()
	if l.MinSamples < FewestSamples || l.MinSamples > mostSamples {
		errs = append(errs, fmt.Errorf("min_samples is %d; it must be from %d to %d", l.MinSamples, FewestSamples, mostSamples))
	}
	if !(l.CPUBudget >= 0.001 && l.CPUBudget <= 1) {
		errs = append(errs, fmt.Errorf("cpu_budget is %v; it must be from 0.001 to 1, such as 0.25 for a quarter of a core", l.CPUBudget))
	}
	return errors.Join(append(errs,
		atLeast("warm_up", l.WarmUp, 0),
		atLeast("min_lifetime", l.MinLifetime, time.Second),
		atLeast("min_retrain_interval", l.MinRetrainInterval, time.Second),
		atLeast("retrain_every", l.RetrainEvery, l.MinRetrainInterval),
		atLeast("settle_after", l.SettleAfter, time.Second),
		atLeast("adopt_after", l.AdoptAfter, l.SettleAfter),
	)...)
}

// Validate checks what no nested Validate does.
func (p Pipeline) Validate() error {
	errs := []error{atLeast("expire_after", p.ExpireAfter, 0)}
	if !(p.Threshold >= 0.01 && p.Threshold <= 100) {
		errs = append(errs, fmt.Errorf("threshold is %v; it must be from 0.01 to 100", p.Threshold))
	}
	for _, name := range p.Detectors {
		if !slices.Contains(detectors.AlgorithmNames[:], name) {
			errs = append(errs, fmt.Errorf("detectors has %q; it may list only %q", name, detectors.AlgorithmNames))
		}
	}
	return errors.Join(errs...)
}

func atLeast(name string, value, least time.Duration) error {
	if value < least {
		return fmt.Errorf("%s is %v; it must be a duration of at least %v, written with its unit", name, value, least)
	}
	return nil
}
