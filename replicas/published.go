package replicas

import (
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/replicas/regress"
)

// advisePublished is ADApt's method. A regressor predicts a replica's cores
// from its memory, and a workload on an overutilised node is scaled by
//
//	replicas' = ceil(replicas × cores now / cores predicted)
//
// That compounds, so it is applied once per start-up.
func (a *Advisor) advisePublished(s *Settings, o *Observation, current int) (int, Reason) {
	var cores, memory, measured float64
	for _, r := range o.Replicas {
		if r.CPU >= 0 && r.Memory >= 0 {
			const gigabyte = 1e9
			cores, memory, measured = cores+r.CPU, memory+r.Memory/gigabyte, measured+1
		}
	}
	if measured == 0 {
		return a.unmeasured(o, current)
	}
	cores, memory, a.measured = cores/measured, memory/measured, o.Time
	a.demand.turn(o)
	a.memory.turn(o)
	a.demand.add(cores)
	a.memory.add(memory)

	switch {
	case !o.Overutilized:
		return current, NodesHealthy
	case a.model == nil:
		return current, Learning
	case o.Time.Sub(a.applied) >= s.StartUp:
		const idle, inexact = 0.001, 0.005 // in cores, and in replicas: no fit is exact
		predicted := float64(a.model.predict([]float32{float32(memory)}))
		a.count, a.applied = roundUp(float64(current)*math.Max(cores, idle)/math.Max(predicted, idle)-inexact), o.Time
	}
	if int(measured) < current && a.count < current {
		return current, PartialData
	}
	return a.count, NodeOverutilized
}

func coresByMemory(cores, memory []float32) regress.Data {
	d := regress.Data{X: matrix.Dense{Cols: 1}}
	for i := range min(len(cores), len(memory)) {
		if !nan.Is(cores[i]) && !nan.Is(memory[i]) {
			d.X.Rows, d.X.Data, d.Y = d.X.Rows+1, append(d.X.Data, memory[i]), append(d.Y, cores[i])
		}
	}
	return d
}
