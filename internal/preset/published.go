package preset

import (
	"context"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// PublishedFeatures are the papers' inputs: the LSTM paper's twelve, and the
// memory that ADApt watches beside CPU.
var PublishedFeatures = []sample.Feature{
	sample.CPU, sample.HeapUsed, sample.NonHeapUsed, sample.EdenUsed, sample.SurvivorUsed, sample.OldUsed,
	sample.CodeCacheUsed, sample.MetaspaceUsed, sample.ClassSpaceUsed, sample.Threads, sample.Classes, sample.GCTime,
	sample.MemoryWorkingSet,
}

// published follows the papers: raw inputs, a warning after three anomalous
// samples, no forecasts, and ADApt's replica formula.
var published = Preset{
	NewSchema: func(kind topology.Kind) *signals.Schema {
		if kind == topology.Custom {
			return signals.NewRawSchema()
		}
		return signals.NewRawSchema(PublishedFeatures...)
	},
	Train: func(ctx context.Context, data *detectors.Data) (detectors.Detector, error) {
		return detectors.TrainPublished(ctx, data, detectors.PublishedSettings(), seed)
	},
	Method: replicas.Published,
}
