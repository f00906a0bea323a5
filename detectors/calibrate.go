package detectors

import (
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

const (
	// The healthy peak is a quantile, not the maximum, because long healthy
	// data is never quite clean. It scores 1/headroom.
	healthyPeak = 0.9995
	headroom    = 1.25
)

// calibrate sets each input's tolerances from the healthy rows in s. Inputs in
// which any change counts may be many, and have nothing but their score to go
// by, so one more factor keeps their sum below 1.
func (e *Ensemble) calibrate(s *Scratch, targets []int, expect expecter) {
	var shuffled []float32
	for a, squares := range e.squareDeviations(s, targets, expect) {
		tolerances, totals := slices.Repeat([]float32{1}, len(e.Inputs)), make([]float32, len(targets))
		for _, j := range s.watched {
			shuffled = append(shuffled[:0], squares.Row(j)...)
			tolerances[j] = usualDeviation(e.Inputs[j].Harm, shuffled) + e.Inputs[j].Slack/e.Scales[j].Spread
		}
		for _, j := range s.changing {
			kernel.AddScaled(totals, 1/(tolerances[j]*tolerances[j]), squares.Row(j))
		}
		factor := max(1, headroom*root(quantile(totals, healthyPeak)))
		for _, j := range s.changing {
			tolerances[j] *= factor
		}
		e.Tolerances[a] = tolerances
	}
}

// usualDeviation is where an input's tolerance starts from. It reorders the healthy
// square deviations. It takes quantiles, so that a few spikes in training do not
// blind the input, and adds a floor, in scaled units, so that one that is predicted
// almost perfectly does not decide every score.
func usualDeviation(harm Harm, squares []float32) float32 {
	if harm == Change {
		const common, floor = 0.95, 0.3 // the factor in calibrate allows for rare deviations
		return root(quantile(squares, common)) + floor
	}
	const common, rare, floor = 0.9, 0.995, 0.1
	return root(root(quantile(squares, common))*root(quantile(squares, rare))) + floor
}

// squareDeviations returns, per algorithm, the square deviation of each input (a
// row) at each target (a column), smoothed as in scoring.
func (e *Ensemble) squareDeviations(s *Scratch, targets []int, expect expecter) (squares [AlgorithmCount]matrix.Dense) {
	for a := range squares {
		squares[a] = matrix.New(len(e.Inputs), len(targets))
	}
	t := 0
	for block := range slices.Chunk(targets, calibrationBlock) {
		expect(s, block)
		for i, row := range block {
			follows := t > 0 && targets[t-1] == row-1
			for a := range AlgorithmCount {
				for w, expected := range s.expected[a].Row(i) {
					j := s.watched[w]
					series, actual := squares[a].Row(j), s.actual.Row(row)[j]
					if e.Inputs[j].Harm != Change {
						deviation := e.Inputs[j].Harm.deviation(actual, expected)
						series[t] = deviation * deviation
						continue
					}
					var previous float32
					if follows {
						previous = series[t-1]
					}
					series[t] = smooth(previous, surprise(actual, s.shown.Row(row)[j], expected))
				}
			}
			t++
		}
	}
	return squares
}

// calibrationBlock is how many rows are run at once, which bounds the memory.
const calibrationBlock = 256
