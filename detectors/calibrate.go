package detectors

import (
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

const (
	// An input's tolerance starts from the geometric mean of two quantiles of
	// its healthy deviations, so that a few spikes in training do not blind it.
	commonDeviation, rareDeviation = 0.9, 0.995
	// leastTolerance, in scaled units, keeps an input that is predicted almost
	// perfectly from deciding every score.
	leastTolerance = 0.1
	// The healthy peak is a quantile, not the maximum, because long healthy
	// data is never quite clean. It scores 1/headroom.
	healthyPeak = 0.9995
	headroom    = 1.25
)

// calibrate sets the tolerances from the healthy rows in s: first each input's
// own, then one factor per algorithm that keeps their sum below 1.
func (e *Ensemble) calibrate(s *Scratch, targets []int) {
	var shuffled []float32
	for a, squares := range e.smoothedDeviations(s, targets) {
		tolerances, totals := make([]float32, len(e.Inputs)), make([]float32, len(targets))
		for j, in := range e.Inputs {
			shuffled = append(shuffled[:0], squares.Row(j)...)
			usual := root(root(quantile(shuffled, commonDeviation)) * root(quantile(shuffled, rareDeviation)))
			tolerances[j] = usual + leastTolerance + in.Slack/e.Scales[j].Spread
			kernel.AddScaled(totals, 1/(tolerances[j]*tolerances[j]), squares.Row(j))
		}
		threshold := max(1, headroom*root(quantile(totals, healthyPeak)))
		for j := range tolerances {
			tolerances[j] *= threshold
		}
		e.Tolerances[a] = tolerances
	}
}

// smoothedDeviations returns, per algorithm, the smoothed square deviation of each
// input (a row) at each target (a column).
func (e *Ensemble) smoothedDeviations(s *Scratch, targets []int) (squares [AlgorithmCount]matrix.Dense) {
	for a := range squares {
		squares[a] = matrix.New(len(e.Inputs), len(targets))
	}
	t := 0
	for block := range slices.Chunk(targets, calibrationBlock) {
		e.expect(s, block)
		for i, row := range block {
			follows := t > 0 && targets[t-1] == row-1
			for a := range AlgorithmCount {
				for j, deviation := range s.deviations[a].Row(i) {
					series := squares[a].Row(j)
					var previous float32
					if follows {
						previous = series[t-1]
					}
					series[t] = smooth(previous, deviation)
				}
			}
			t++
		}
	}
	return squares
}

// calibrationBlock is how many rows are run at once, which bounds the memory.
const calibrationBlock = 256
