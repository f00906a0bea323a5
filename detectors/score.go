package detectors

import (
	"math"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// Score is the verdict on one row. Above 1 is anomalous.
type Score struct {
	Combined    float32
	ByAlgorithm [AlgorithmCount]float32
	// Per input: its score, on the same scale, and the value expected of it.
	Inputs, Expected []float32
}

// Vote says how the algorithms' scores make the combined one. It needs a voter
// and a threshold above 0, so start from Everyone.
type Vote struct {
	Voters [AlgorithmCount]bool
	// Threshold is the score that counts as 1. It divides all scores.
	Threshold float32
}

// Everyone is the vote of all three algorithms, as they were calibrated.
var Everyone = Vote{Voters: [AlgorithmCount]bool{true, true, true}, Threshold: 1}

// share is the weight of an algorithm in a mean over the voters.
func (v Vote) share(a Algorithm) float32 {
	if !v.Voters[a] {
		return 0
	}
	var voters float32
	for _, votes := range v.Voters {
		if votes {
			voters++
		}
	}
	return 1 / voters
}

// Subject is one of the things, such as JVMs, whose rows are scored together.
type Subject struct {
	Time     float64   // of the row to score, in seconds since 1970
	Smoother *Smoother // required, and the same one for each of its rows
}

// Scratch holds the buffers that scoring works in. Its zero value is ready, and
// reusing it, with any detector, avoids allocation.
type Scratch struct {
	actual, shown matrix.Dense // scaled rows: NaN where absent, and as the algorithms see them
	series        matrix.Dense // what an Ensemble's LSTM reads
	roles
	targets        []int // the rows that are being scored
	points, fitted matrix.Dense
	expected       [AlgorithmCount]matrix.Dense
	scores         []Score
	details        matrix.Dense // behind the scores' Inputs and Expected
	measures       []float32    // a free energy or a distance for each target

	lstm   lstm.Scratch
	rbm    rbm.Scratch
	kmeans kmeans.Scratch
}

// begin finds each subject's newest row, and gives it a score of zeros.
func (s *Scratch) begin(subjects, lookback, inputs int) {
	s.details.Resize(2*subjects, inputs)
	clear(s.details.Data)
	s.targets, s.scores = s.targets[:0], s.scores[:0]
	for i := range subjects {
		s.targets = append(s.targets, (i+1)*(lookback+1)-1)
		s.scores = append(s.scores, Score{Inputs: s.details.Row(2 * i), Expected: s.details.Row(2*i + 1)})
	}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
