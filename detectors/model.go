// Package detectors trains an LSTM, an RBM and k-means on healthy rows of
// numbers and scores new rows on one scale: above 1 is anomalous.
//
// Each detector says what it expected a row to be: the LSTM from the rows
// before it, the RBM by reconstruction, k-means by the nearest centroid. A
// score measures how far the row lies from that, in the direction that does
// harm, against how far healthy rows did. The published form keeps the same
// networks and scores them as their papers do.
package detectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Detector identifies one of the three.
type Detector int

// The detectors.
const (
	LSTM Detector = iota
	RBM
	KMeans
	Count
)

// Names is what users call the detectors.
var Names = [Count]string{"lstm", "rbm", "kmeans"}

func (d Detector) String() string { return Names[d] }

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
	Name  string
	Harm  Harm
	Slack float32 // a deviation too small to matter, in the input's own unit
	// FollowsLoad marks an input that more load may rightly raise.
	FollowsLoad bool
}

// Model is a trained and calibrated set of detectors. It is never changed, so
// it can be shared.
type Model struct {
	Inputs []Input
	Load   *Load   // nil where no input measures load
	Scales []Scale // one per input

	LSTM   *lstm.Network
	RBM    *rbm.Machine
	KMeans *kmeans.Clusters

	// Tolerances holds, per detector and input, the scaled deviation that by
	// itself scores 1. The published form fills only the LSTM's.
	Tolerances [Count][]float32
	Published  *Published // nil in the default form
}

// History is how many rows must lead up to a row for it to be scored.
func (m *Model) History() int {
	if m.Published != nil {
		return max(m.LSTM.Shape.Steps, m.Published.Motion.History())
	}
	return m.LSTM.Shape.Steps
}

// MaxHistory bounds History.
const MaxHistory = 15

// Validate reports whether a model from outside is safe to score with.
func (m *Model) Validate() error {
	if m.LSTM == nil || m.RBM == nil || m.KMeans == nil {
		return errors.New("a detector is missing")
	}
	for d, err := range [Count]error{m.LSTM.Validate(), m.RBM.Validate(), m.KMeans.Validate()} {
		if err != nil {
			return fmt.Errorf("%v: %w", Detector(d), err)
		}
	}

	width := len(m.Inputs)
	if err := m.Load.validate(width); err != nil {
		return err
	}
	clustered, calibrated := m.pointWidth(), m.Tolerances[:]
	if p := m.Published; p != nil {
		if err := p.validate(width); err != nil {
			return err
		}
		clustered, calibrated = p.Motion.Dimensions(len(p.Moving)), m.Tolerances[LSTM:LSTM+1]
	} else if !slices.Equal(m.LSTM.Heads, upTo(width)) {
		return errors.New("lstm: it does not predict every input")
	}
	if len(m.Scales) != width || m.LSTM.Inputs != width || m.RBM.Visible != m.pointWidth() || m.KMeans.Dimensions != clustered {
		return fmt.Errorf("the detectors do not all fit its %d inputs", width)
	}
	if m.History() > MaxHistory {
		return fmt.Errorf("it needs %d rows of history, and at most %d are kept", m.History(), MaxHistory)
	}
	for i, s := range m.Scales {
		if in := m.Inputs[i]; in.Harm > Change || s.Spread <= 0 || s.Low > s.High || !kernel.Finite([]float32{s.Centre, s.Spread, s.Low, s.High, in.Slack}) {
			return fmt.Errorf("input %q has no valid scale", in.Name)
		}
	}
	for d, tolerances := range calibrated {
		if len(tolerances) != width || !kernel.Finite(tolerances) || slices.Min(tolerances) <= 0 {
			return fmt.Errorf("%v: its tolerances are not %d positive numbers", Detector(d), width)
		}
	}
	return nil
}
