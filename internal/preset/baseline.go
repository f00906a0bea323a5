package preset

import (
	"context"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
)

// The baselines are the default preset with something plainer in the place of its
// detectors. They are for measuring what those add, so no setting can name them.
const (
	Range  config.Preset = "range"
	Linear config.Preset = "linear"
)

func baseline(train func(*detectors.Data) (*detectors.Baseline, error)) *Preset {
	p := standard
	p.Train = func(_ context.Context, data *detectors.Data) (detectors.Detector, error) { return train(data) }
	return &p
}
