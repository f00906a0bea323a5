package detectors

import (
	"errors"
	"fmt"
	"slices"
)

// ErrWorse means that a detector is no fit successor.
var ErrWorse = errors.New("the new model is refused and the last one serves on")

// CanReplace refuses an ensemble that has gone blind. Calibration keeps any
// ensemble quiet on healthy data, so that is how training that went wrong, or
// data that was not healthy, shows.
func (e *Ensemble) CanReplace(inService Detector) error {
	incumbent, ok := inService.(*Ensemble)
	if !ok {
		return nil
	}
	const muchBlinder = 4
	for j, in := range e.Inputs {
		old := slices.IndexFunc(incumbent.Inputs, func(other Input) bool { return other.Name == in.Name })
		if old < 0 || in.Harm == Harmless {
			continue
		}
		// More is rightly tolerated of an input whose range or limit has grown.
		widened := max(1, e.Scales[j].Spread/incumbent.Scales[old].Spread)
		if ratio := e.tolerance(j) / incumbent.tolerance(old); ratio > muchBlinder*widened {
			return fmt.Errorf("%w: it would take %.0f times the deviation in %s to notice", ErrWorse, ratio, in.Name)
		}
	}
	return nil
}

// tolerance is the deviation of an input, as it is compressed, that scores about 1.
func (e *Ensemble) tolerance(input int) float32 {
	var perUnit float32 // the score of a scaled deviation of 1
	for a := range AlgorithmCount {
		perUnit += 1 / (e.Tolerances[a][input] * float32(AlgorithmCount))
	}
	return e.Scales[input].Spread / perUnit
}
