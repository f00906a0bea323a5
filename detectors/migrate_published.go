package detectors

import (
	"errors"
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// NetOfLoad holds, per input, the cost of a unit of load, which earlier releases took
// off before they trained. Some of the Published that they stored have it too.
type NetOfLoad []float32

// apply returns the rows as p learned them. Beyond the peak, inputs shrink in proportion first.
func (costs NetOfLoad) apply(p *Parts, rows matrix.Dense) matrix.Dense {
	if p.Load == nil {
		return rows
	}
	const leastShare = 1e-3
	rows.Data = slices.Clone(rows.Data)
	for i := range rows.Rows {
		row := rows.Row(i)
		load, share := row[p.Load.Input], float32(1)
		if !(load <= p.Load.Peak) {
			load, share = p.Load.Peak, max(p.Load.Peak/load, leastShare)
		}
		for j, in := range p.Inputs {
			if in.FollowsLoad {
				row[j] = row[j]*share - costs[j]*load
			}
		}
	}
	return rows
}

func (costs NetOfLoad) validate(p *Parts) error {
	if p.Load != nil && (len(costs) != len(p.Inputs) || !kernel.Finite(costs)) {
		return errors.New("its costs of load do not fit its inputs")
	}
	return nil
}
