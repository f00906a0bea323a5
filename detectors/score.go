package detectors

import (
	"math"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Score is the verdict on one row. Above 1 is anomalous.
type Score struct {
	Combined  float32
	Detectors [Count]float32
	// Per input: its score, on the same scale, and the value expected of it.
	Inputs, Expected []float32
}

// Vote says how the detectors' scores make the combined one.
type Vote struct {
	Voters [Count]bool
	// Threshold is the score that counts as 1. It divides all scores.
	Threshold float32
}

// Everyone is the vote of all three detectors, as they were calibrated.
var Everyone = Vote{Voters: [Count]bool{true, true, true}, Threshold: 1}

// share is the weight of a detector in a mean over the voters.
func (v Vote) share(d Detector) float32 {
	if !v.Voters[d] {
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

// Subject is one entity in a batch.
type Subject struct {
	Time float64 // of the row to score, in seconds since 1970
	Echo *Echo
}

// Echo is an entity's memory of its recent deviations, which makes one that
// lasts score higher than a blip. Its zero value is ready.
type Echo struct{ squares []float32 }

const (
	// echoWeight is the newest deviation's share of the running mean square.
	echoWeight = 0.2
	// loudestEcho caps what is remembered, so that the score is back below 1
	// within a window of even the largest fault's end.
	loudestEcho = 3 * 3
)

func echo(previous, deviation float32) float32 {
	const inaudible = 1e-12 // stops the decay short of denormal numbers, which are slow
	return (1-echoWeight)*previous + echoWeight*deviation*deviation + inaudible
}

// Scratch is the working memory of scoring. Its zero value is ready, and
// reusing it, with any model, avoids allocation.
type Scratch struct {
	scaled
	targets    []int
	points     kernel.Matrix
	expected   [Count]kernel.Matrix
	deviations [Count]kernel.Matrix
	scores     []Score
	details    kernel.Matrix
	raw        []float32

	lstm   lstm.Scratch
	rbm    rbm.Scratch
	kmeans kmeans.Scratch
}

// Score judges the newest row of each subject. For each subject in turn, rows
// holds its last History()+1 rows, oldest first, with NaN for absent values.
// The result lives in s.
func (m *Model) Score(s *Scratch, rows kernel.Matrix, subjects []Subject, vote Vote) []Score {
	s.set(m, rows)
	s.details.Resize(2*len(subjects), len(m.Inputs))
	clear(s.details.Data)
	s.targets, s.scores = s.targets[:0], s.scores[:0]
	for i := range subjects {
		s.targets = append(s.targets, (i+1)*(m.History()+1)-1)
		s.scores = append(s.scores, Score{Inputs: s.details.Row(2 * i), Expected: s.details.Row(2*i + 1)})
	}

	if m.Published != nil {
		m.scorePublished(s, subjects, vote)
		return s.scores
	}
	m.expect(s, s.targets)
	for i, subject := range subjects {
		m.scoreDeviations(s, i, subject.Echo, vote)
		m.Load.restore(s.scores[i].Expected, rows.Row(s.targets[i]), m.Inputs)
	}
	return s.scores
}

// scoreDeviations scores subject i. A detector's score is the Euclidean length
// of its echoed deviations, each in units of its tolerance. The detectors then
// count equally, so that one alone must be very sure to carry the vote.
func (m *Model) scoreDeviations(s *Scratch, i int, memory *Echo, vote Vote) {
	width := len(m.Inputs)
	if len(memory.squares) != int(Count)*width {
		memory.squares = make([]float32, int(Count)*width)
	}
	score := &s.scores[i]
	inputs, consensus := score.Inputs, score.Expected
	for d := range Count {
		expected, squares, tolerances := s.expected[d].Row(i), memory.squares[int(d)*width:], m.Tolerances[d]
		share := vote.share(d)
		var total float32
		for j, deviation := range s.deviations[d].Row(i) {
			square := echo(squares[j], deviation/(tolerances[j]*vote.Threshold))
			squares[j] = clamp(square, 0, loudestEcho)
			total += square
			inputs[j] += share * root(square)
			consensus[j] += share * expected[j]
		}
		score.Detectors[d] = root(total)
		score.Combined += share * root(total)
	}
	for j, scale := range m.Scales {
		consensus[j] = clamp(scale.Centre+scale.Spread*consensus[j], scale.Low, scale.High)
	}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
