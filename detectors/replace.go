package detectors

import (
	"errors"
	"fmt"
	"slices"
)

// ErrWorse means that a model is no fit successor.
var ErrWorse = errors.New("the new model is refused and the last one serves on")

// CanReplace checks a freshly trained model against the one in service, which
// may be nil. Calibration keeps any model quiet on healthy data, so training
// that went wrong, or data that was not healthy, shows as a model gone blind.
func (m *Model) CanReplace(incumbent *Model) error {
	if incumbent == nil || m.Published != nil || incumbent.Published != nil {
		return nil
	}
	const muchBlinder = 4
	for j, in := range m.Inputs {
		old := slices.IndexFunc(incumbent.Inputs, func(other Input) bool { return other.Name == in.Name })
		if old < 0 || in.Harm == Harmless {
			continue
		}
		// More is rightly tolerated of an input whose range or limit has grown.
		widened := max(1, m.Scales[j].Spread/incumbent.Scales[old].Spread)
		if ratio := m.tolerance(j) / incumbent.tolerance(old); ratio > muchBlinder*widened {
			return fmt.Errorf("%w: it would take %.0f times the deviation in %s to notice", ErrWorse, ratio, in.Name)
		}
	}
	return nil
}

// tolerance is the deviation of an input, in its own unit, that scores about 1.
func (m *Model) tolerance(input int) (mean float32) {
	for d := range Count {
		mean += m.Tolerances[d][input] * m.Scales[input].Spread / float32(Count)
	}
	return mean
}
