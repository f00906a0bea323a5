package detectors

import (
	"errors"

	"gonum.org/v1/gonum/stat"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
	"github.com/foreshock/foreshock/internal/nan"
)

// Load takes the effect of load out of the inputs that follow it, so that a
// busier day than any in training is no anomaly. Up to the highest load seen,
// an input's cost per unit of load is subtracted. Beyond it nothing is known,
// so the whole input may grow in proportion.
type Load struct {
	Input int // the input that measures load
	Peak  float32
	Costs []float32 // per input
}

func fitLoad(data *Data) *Load {
	l := &Load{Input: -1, Costs: make([]float32, len(data.Inputs))}
	for j, in := range data.Inputs {
		if in.Name == data.Load {
			l.Input = j
		}
	}
	if data.Load == "" || l.Input < 0 {
		return nil
	}
	for j, in := range data.Inputs {
		if !in.FollowsLoad {
			continue
		}
		var loads, values []float64
		for i := range data.Rows.Rows {
			if row := data.Rows.Row(i); !nan.Is(row[j]) && !nan.Is(row[l.Input]) {
				loads, values = append(loads, float64(row[l.Input])), append(values, float64(row[j]))
				l.Peak = max(l.Peak, row[l.Input])
			}
		}
		// Neither the cost nor what remains of it at rest can be negative.
		if _, cost := stat.LinearRegression(loads, values, nil, false); cost > 0 {
			l.Costs[j] = float32(max(0, min(cost, stat.Mean(values, nil)/stat.Mean(loads, nil))))
		}
	}
	return l
}

// split divides a row's load into the part up to the peak, and the share of
// the whole that this part is. Both are NaN where the load is absent.
func (l *Load) split(row []float32) (known, share float32) {
	load := row[l.Input]
	if load <= l.Peak {
		return load, 1
	}
	const leastShare = 1e-3 // keeps restore finite after training at rest
	return l.Peak, max(l.Peak/load, leastShare)
}

// remove makes dst a copy of rows without the effect of load. A nil Load has none.
func (l *Load) remove(dst *matrix.Dense, rows matrix.Dense, inputs []Input) {
	dst.Resize(rows.Rows, rows.Cols)
	copy(dst.Data, rows.Data)
	if l == nil {
		return
	}
	for i := range dst.Rows {
		row := dst.Row(i)
		known, share := l.split(row)
		for j, in := range inputs {
			if in.FollowsLoad {
				row[j] = row[j]*share - l.Costs[j]*known
			}
		}
	}
}

// restore puts the effect of row's load back into expected.
func (l *Load) restore(expected, row []float32, inputs []Input) {
	if l == nil || nan.Is(row[l.Input]) {
		return
	}
	known, share := l.split(row)
	for j, in := range inputs {
		if in.FollowsLoad {
			expected[j] = max(0, expected[j]+l.Costs[j]*known) / share
		}
	}
}

func (l *Load) validate(width int) error {
	if l != nil && (l.Input < 0 || l.Input >= width || len(l.Costs) != width || !kernel.Finite(l.Costs) || !kernel.Finite([]float32{l.Peak})) {
		return errors.New("its costs of load do not fit its inputs")
	}
	return nil
}
