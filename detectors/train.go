package detectors

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/rbm"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Data is healthy rows to learn from.
type Data struct {
	Inputs []Input
	Load   string        // the name of the input that measures load, if any
	Rows   kernel.Matrix // a column per input, NaN where absent
	Times  []float64     // per row, in seconds since 1970
	// Runs are the lengths of the stretches in which each row follows the one
	// before it. They add up to the number of rows.
	Runs []int
}

// targets returns the rows that have history rows leading up to them.
func (d *Data) targets(history int) (rows []int) {
	start := 0
	for _, length := range d.Runs {
		for row := start + history; row < start+length; row++ {
			rows = append(rows, row)
		}
		start += length
	}
	return rows
}

// ErrTooLittleData means that no row has enough history to learn from.
var ErrTooLittleData = errors.New("too few consecutive samples to learn from")

// Train fits and calibrates all three detectors. The same arguments give the
// same model.
func Train(ctx context.Context, data *Data, settings Settings, seed uint64) (*Model, error) {
	m := &Model{Inputs: data.Inputs}
	history, heads := settings.LSTM.Shape.Steps, upTo(len(data.Inputs))
	if papers := settings.Papers; papers != nil {
		m.Published = &Published{Motion: papers.Motion, Moving: columns(data.Inputs, papers.Moving)}
		history, heads = max(history, papers.Motion.History()), columns(data.Inputs, papers.Predicted)
	}
	targets := data.targets(history)
	if len(targets) == 0 || len(data.Inputs) == 0 {
		return nil, ErrTooLittleData
	}

	var s Scratch
	m.Load = fitLoad(data)
	m.Load.remove(&s.actual, data.Rows, m.Inputs)
	for j, in := range data.Inputs {
		m.Scales = append(m.Scales, fitScale(s.actual, j, in, m.Published != nil))
	}
	s.set(m, data.Rows)
	examples := targets
	var visible kernel.Matrix // to the RBM
	if m.Published != nil {
		visible.Gather(s.shown, examples)
		m.Published.Motion.Describe(&s.points, s.shown, examples, m.Published.Moving)
	} else {
		examples = withoutHoldout(targets)
		m.describe(&s, examples)
		visible = s.points
	}

	settings = settings.forWidth(m.pointWidth())
	rng := rand.New(rand.NewPCG(seed, 0))
	var err error
	if m.LSTM, err = lstm.Train(ctx, s.shown, examples, heads, settings.LSTM, rng); err != nil {
		return nil, err
	}
	if m.RBM, err = rbm.Train(ctx, visible, upTo(visible.Rows), settings.RBM, rng); err != nil {
		return nil, err
	}
	if m.KMeans, err = kmeans.Train(ctx, s.points, settings.KMeans, rng); err != nil {
		return nil, err
	}

	if m.Published != nil {
		m.calibratePublished(&s, targets, data.Times)
	} else {
		m.calibrate(&s, targets)
	}
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("training diverged: %w", err)
	}
	return m, nil
}

// withoutHoldout leaves out every fifth block of rows, so that calibration
// also meets rows that the detectors have not seen. Single rows would not do:
// their neighbours give them away.
func withoutHoldout(targets []int) (kept []int) {
	const block = 32
	for i, row := range targets {
		if i/block%5 != 2 {
			kept = append(kept, row)
		}
	}
	return kept
}

// columns returns the inputs that have one of the names, or else all of them.
func columns(inputs []Input, names []string) (found []int) {
	for j, in := range inputs {
		if slices.Contains(names, in.Name) {
			found = append(found, j)
		}
	}
	if len(found) == 0 {
		return upTo(len(inputs))
	}
	return found
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
