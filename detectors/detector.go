// Package detectors learns from healthy rows of numbers, and scores new rows on
// one scale: above 1 is anomalous.
//
// A Detector is built from three algorithms: an LSTM, an RBM and k-means. There
// are two ways to put them together. Ensemble is Foreshock's own, and Published
// follows the papers that the algorithms come from.
package detectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Detector scores rows. It never changes once it is trained, so goroutines may share it.
// Ensemble and Published are the only implementations that can be stored.
type Detector interface {
	// Structure returns its inputs and networks, which must not be changed.
	Structure() *Parts
	// Lookback is how many rows must lead up to a row for it to be scored.
	Lookback() int
	// Score judges the newest row of each subject. For each subject in turn,
	// rows holds its last Lookback()+1 rows, oldest first, with NaN for absent
	// values. The result is valid until s is used again.
	Score(s *Scratch, rows matrix.Dense, subjects []Subject, vote Vote) []Score
	// CanReplace returns ErrWorse if it is no fit successor to the detector in
	// service, which may be nil.
	CanReplace(incumbent Detector) error
	// Validate reports whether a detector read from a file is safe to score with.
	Validate() error
}

// MaxLookback bounds every detector's Lookback.
const MaxLookback = 15

// Algorithm is one of the three in a detector. Users see each as a detector of its own.
type Algorithm int

// The algorithms, and how many there are.
const (
	LSTM Algorithm = iota
	RBM
	KMeans
	AlgorithmCount
)

// AlgorithmNames is what users call the algorithms.
var AlgorithmNames = [AlgorithmCount]string{"lstm", "rbm", "kmeans"}

func (a Algorithm) String() string { return AlgorithmNames[a] }

// Harm says which deviations of an input count. Models store these values.
type Harm uint8

// The directions of harm.
const (
	Harmless Harm = iota // context, which only explains other inputs
	Rise
	Change // either way
)

// Input describes one column.
type Input struct {
	Name string
	Harm Harm
	// Slack is a deviation too small to matter, in the input's own unit. Unless
	// the harm is Change, it holds at zero and grows with the level: see Matters.
	Slack float32
	// FollowsLoad marks an input that more load may rightly raise.
	FollowsLoad bool
}

// RelativeSlack is the share of its level by which an input may rise, beside its Slack.
const RelativeSlack = 0.2

// Matters returns about the smallest rise from a level that is of any concern.
func (in *Input) Matters(level float32) float32 { return in.Slack + RelativeSlack*level }

// Load is the input that measures how much work there is. Beyond its peak little
// is known, so the inputs that follow load may grow in proportion.
type Load struct {
	Input int
	Peak  float32
}

// Parts is what every detector is made of.
type Parts struct {
	Inputs []Input
	Load   *Load   // nil where load is not taken into account
	Scales []Scale // one per input

	LSTM   *lstm.Network
	RBM    *rbm.Machine
	KMeans *kmeans.Clusters
}

// Structure returns p, so that a detector that embeds it has this method.
func (p *Parts) Structure() *Parts { return p }

// validate checks the parts, given how wide each algorithm's rows are.
func (p *Parts) validate(lstmWidth, rbmWidth, kmeansWidth int) error {
	if p.LSTM == nil || p.RBM == nil || p.KMeans == nil {
		return errors.New("an algorithm is missing")
	}
	for a, err := range [AlgorithmCount]error{p.LSTM.Validate(), p.RBM.Validate(), p.KMeans.Validate()} {
		if err != nil {
			return fmt.Errorf("%v: %w", Algorithm(a), err)
		}
	}
	width := len(p.Inputs)
	if len(p.Scales) != width || p.LSTM.Inputs != lstmWidth || slices.Max(p.LSTM.Heads) >= width || p.RBM.Visible != rbmWidth || p.KMeans.Dimensions != kmeansWidth {
		return fmt.Errorf("the algorithms do not all fit its %d inputs", width)
	}
	for i, s := range p.Scales {
		if in := p.Inputs[i]; in.Harm > Change || in.Slack < 0 || s.Spread <= 0 || s.Low > s.High || !kernel.Finite([]float32{s.Centre, s.Spread, s.Low, s.High, in.Slack}) {
			return fmt.Errorf("input %q has no valid scale", in.Name)
		}
	}
	if l := p.Load; l != nil && (l.Input < 0 || l.Input >= width || !kernel.Finite([]float32{l.Peak})) {
		return errors.New("its load is none of its inputs")
	}
	return validateLookback(p.LSTM.Shape.Steps)
}

func validateLookback(rows int) error {
	if rows > MaxLookback {
		return fmt.Errorf("it looks back %d rows, and at most %d are kept", rows, MaxLookback)
	}
	return nil
}

func (p *Parts) validateTolerances(a Algorithm, tolerances []float32) error {
	if len(tolerances) != len(p.Inputs) || !kernel.Finite(tolerances) || slices.Min(tolerances) <= 0 {
		return fmt.Errorf("%v: its tolerances are not %d positive numbers", a, len(p.Inputs))
	}
	return nil
}
