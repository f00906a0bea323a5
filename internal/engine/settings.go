package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
)

// Preset selects the form of the detectors.
type Preset string

// The presets.
const (
	Default   Preset = "default"
	Published Preset = "published" // the papers' inputs, sizes and rules
)

// Validate refuses an unknown preset.
func (p Preset) Validate() error {
	if p != Default && p != Published {
		return fmt.Errorf("preset is %q; it must be %q or %q", string(p), Default, Published)
	}
	return nil
}

// PresetOf returns the preset that a model was trained with.
func PresetOf(m *modelstore.Model) Preset {
	if m.Detectors.Published != nil {
		return Published
	}
	return Default
}

func (p Preset) detectors() detectors.Settings {
	if p == Published {
		return detectors.PublishedSettings()
	}
	return detectors.DefaultSettings()
}

// Settings is everything that users can set about the engine.
type Settings struct {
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
	// Forecasts turns on the forecasts of exhaustion, and their warnings.
	Forecasts bool `mapstructure:"forecasts"`
	// ExpireAfter is how long a silent entity is still reported. Zero means
	// four of its own steps, and at least five seconds.
	ExpireAfter time.Duration `mapstructure:"expire_after"`
}

// Learning says when models are trained.
type Learning struct {
	// The first model needs MinSamples healthy samples, pooled over a
	// workload's replicas, that span MinSpan.
	MinSamples int           `mapstructure:"min_samples"`
	MinSpan    time.Duration `mapstructure:"min_span"`
	// WarmUp is how long a new process's activity says nothing about its health.
	WarmUp time.Duration `mapstructure:"warm_up"`
	// RetrainEvery is the longest time between two models. Young ones are
	// replaced sooner.
	RetrainEvery time.Duration `mapstructure:"retrain_every"`
	// AdoptAfter is when a change that lasts without getting worse becomes normal.
	AdoptAfter time.Duration `mapstructure:"adopt_after"`
	// Frozen scores with the stored models and never changes them.
	Frozen bool `mapstructure:"frozen"`
	// RollBack lists workloads, as name or namespace/name, that go back to the
	// model before their latest and stay frozen while they are listed.
	RollBack []string `mapstructure:"roll_back"`
	// CPUBudget is the share of one core that training may take, averaged over time.
	CPUBudget float64 `mapstructure:"cpu_budget"`
}

// DefaultSettings returns settings that need no tuning.
func DefaultSettings() Settings {
	return Settings{
		Preset: Default,
		Learning: Learning{
			MinSamples: 500, MinSpan: 10 * time.Minute, WarmUp: 2 * time.Minute,
			RetrainEvery: 6 * time.Hour, AdoptAfter: 24 * time.Hour, CPUBudget: 0.25,
		},
		Replicas:  replicas.DefaultSettings(),
		Threshold: 1,
		Forecasts: true,
	}
}

// FewestSamples is the least that any model is trained on.
const FewestSamples = 4 * episodeRows

// Validate names each wrong setting and what is allowed.
func (l Learning) Validate() error {
	var errs []error
	if l.MinSamples < FewestSamples || l.MinSamples > memoryRows/2 {
		errs = append(errs, fmt.Errorf("min_samples is %d; it must be from %d to %d", l.MinSamples, FewestSamples, memoryRows/2))
	}
	if !(l.CPUBudget >= 0.001 && l.CPUBudget <= 1) {
		errs = append(errs, fmt.Errorf("cpu_budget is %v; it must be from 0.001 to 1, such as 0.25 for a quarter of a core", l.CPUBudget))
	}
	return errors.Join(append(errs,
		atLeast("min_span", l.MinSpan, time.Second),
		atLeast("warm_up", l.WarmUp, 0),
		atLeast("retrain_every", l.RetrainEvery, l.MinSpan),
		atLeast("adopt_after", l.AdoptAfter, l.MinSpan),
	)...)
}

// Validate checks what no nested Validate does.
func (s Settings) Validate() error {
	errs := []error{atLeast("expire_after", s.ExpireAfter, 0)}
	if !(s.Threshold >= 0.01 && s.Threshold <= 100) {
		errs = append(errs, fmt.Errorf("threshold is %v; it must be from 0.01 to 100", s.Threshold))
	}
	for _, name := range s.Detectors {
		if !slices.Contains(detectors.Names[:], name) {
			errs = append(errs, fmt.Errorf("detectors has %q; it may list only %q", name, detectors.Names))
		}
	}
	return errors.Join(errs...)
}

func (s Settings) vote() detectors.Vote {
	v := detectors.Vote{Threshold: float32(s.Threshold)}
	for d, name := range detectors.Names {
		v.Voters[d] = len(s.Detectors) == 0 || slices.Contains(s.Detectors, name)
	}
	return v
}

func atLeast(name string, value, least time.Duration) error {
	if value < least {
		return fmt.Errorf("%s is %v; it must be a duration of at least %v, written with its unit", name, value, least)
	}
	return nil
}
