package modelstore

import (
	"context"
	"crypto/sha256"
	"sync"
	"weak"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// migrations remembers what files of version 1 became, since they are read at
// every poll and migrating one is a training. A detector is let go with its last user.
type migrations struct {
	byContent sync.Map // from a SHA-256 sum to a weak.Pointer[detectors.Ensemble]
}

// ensemble returns the detector for a default-preset model of version 1, which w was read from content.
func (m *migrations) ensemble(ctx context.Context, content []byte, w *wireModel) (*detectors.Ensemble, error) {
	sum := sha256.Sum256(content)
	if known, ok := m.byContent.Load(sum); ok {
		if e := known.(weak.Pointer[detectors.Ensemble]).Value(); e != nil {
			return e, nil
		}
	}
	former := &detectors.FormerEnsemble{Parts: w.parts(), Costs: w.costs(), Tolerances: w.tolerances()}
	if err := former.Validate(); err != nil {
		return nil, damaged(err)
	}
	e, err := former.Migrate(ctx, migrateInputs(topology.Kind(w.Key.Kind), former))
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, damaged(err)
	}
	m.byContent.Store(sum, weak.Make(e))
	return e, nil
}

// migrateInputs has each signal watched as it is in a new model.
func migrateInputs(kind topology.Kind, former *detectors.FormerEnsemble) []detectors.Input {
	inputs := former.SuccessorInputs()
	if kind == topology.Custom {
		return inputs
	}
	sizes := formerSizes(former.Inputs)
	for j, in := range inputs {
		signal, ok := signals.Named(in.Name)
		switch {
		case in.Harm == detectors.Change:
			inputs[j].Name = signals.CustomColumn(kind, in.Name)
		case in.Harm == detectors.Rise && ok && signal >= signals.FirstActivity && signal < signals.FirstStock+signals.StockCount:
			inputs[j] = signal.Input(&sizes)
		}
	}
	return inputs
}

// formerSizes works out an entity's limits from the slacks of version 1, which were
// at least a tenth of them. Where a slack was more, the limit comes out too high.
func formerSizes(inputs []detectors.Input) (sizes signals.Levels) {
	limits := map[string]signals.Signal{
		"cpu": signals.CPUCapacity, "live_set": signals.OldLimit, "direct_used": signals.OldLimit,
		"native_growth": signals.MemoryLimit, "memory_used": signals.MemoryLimit,
	}
	for _, in := range inputs {
		if limit, ok := limits[in.Name]; ok && (sizes[limit] == 0 || 10*in.Slack < sizes[limit]) {
			sizes[limit] = 10 * in.Slack
		}
	}
	return sizes
}
