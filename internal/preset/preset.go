// Package preset holds all that the pipeline does differently for each value of
// the setting preset. No stage asks which one is in use.
package preset

import (
	"context"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// Preset is a detector, with the inputs and the rules that go with it.
type Preset struct {
	NewSchema func(topology.Kind) *signals.Schema
	Train     func(context.Context, *detectors.Data) (detectors.Detector, error)

	Forecasts bool // it has forecasts of exhaustion
	// Method gives replica advice, unless the user chooses another.
	Method replicas.Method
}

// seed is fixed, so that the same data always gives the same model.
const seed = 1

var standard = Preset{
	NewSchema: signals.NewSchema,
	Train: func(ctx context.Context, data *detectors.Data) (detectors.Detector, error) {
		return detectors.TrainEnsemble(ctx, data, detectors.EnsembleSettings(), seed)
	},
	Forecasts: true,
	Method:    replicas.Forecasting,
}

// Named returns the preset that has a valid name.
func Named(name config.Preset) *Preset {
	switch name {
	case config.PublishedPreset:
		return &published
	case Range:
		return baseline(detectors.TrainRange)
	case Linear:
		return baseline(detectors.TrainLinear)
	default:
		return &standard
	}
}

// Of names the preset that trained a detector.
func Of(d detectors.Detector) config.Preset {
	if _, ok := d.(*detectors.Published); ok {
		return config.PublishedPreset
	}
	return config.DefaultPreset
}
