package detectors

import (
	"errors"
	"fmt"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/lstm"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/detectors/rbm"
)

// Data is healthy rows to learn from.
type Data struct {
	Inputs []Input
	Load   string       // the name of the input that measures load, if any
	Rows   matrix.Dense // a column per input, NaN where absent
	Times  []float64    // per row, in seconds since 1970; only TrainPublished needs them
	// Runs are the lengths of the stretches in which each row follows the one
	// before it. They add up to the number of rows. Nil means one stretch.
	Runs []int
}

// ErrTooLittleData means that no row has enough rows leading up to it to learn from.
var ErrTooLittleData = errors.New("too few consecutive samples to learn from")

// targets returns the rows that have lookback rows leading up to them.
func (d *Data) targets(lookback int) (rows []int, err error) {
	runs, start := d.Runs, 0
	if runs == nil {
		runs = []int{d.Rows.Rows}
	}
	for _, length := range runs {
		for row := start + lookback; row < start+length; row++ {
			rows = append(rows, row)
		}
		start += length
	}
	if len(rows) == 0 || len(d.Inputs) == 0 {
		return nil, ErrTooLittleData
	}
	if start != d.Rows.Rows || len(d.Inputs) != d.Rows.Cols {
		return nil, fmt.Errorf("there are %d rows of %d columns, where the runs and inputs call for %d of %d", d.Rows.Rows, d.Rows.Cols, start, len(d.Inputs))
	}
	return rows, nil
}

// Settings gives the size of each algorithm, and how long it trains.
type Settings struct {
	LSTM   lstm.Settings
	RBM    rbm.Settings
	KMeans kmeans.Settings
}

func validated[D Detector](trained D) (none D, _ error) {
	if err := trained.Validate(); err != nil {
		return none, fmt.Errorf("training diverged: %w", err)
	}
	return trained, nil
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
