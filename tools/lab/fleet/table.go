package main

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
	"github.com/foreshock/foreshock/tools/lab/fleet/sim"
)

// playToTable is play that also writes a row of CSV for each sample.
func playToTable(w *sim.Workload, trial *scorecard.Trial, observe func(sample.Batch) error, path string) (*scorecard.Labels, error) {
	// The truth is only known at the end, and a second run is the same as the first.
	truth, err := w.Run(func(pmetric.Metrics) error { return nil })
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	table := csv.NewWriter(file)
	header := slices.Concat(
		[]string{"timestamp", "entity", "kind", "fault", "true_seconds_left", "doing", "state", "warning", "exhaustion_seconds", "behind", "score"},
		detectors.AlgorithmNames[:],
	)
	for f := range sample.FeatureCount {
		header = append(header, f.String())
	}
	_ = table.Write(header) // errors are kept until the flush

	var batch sample.Batch
	trial.Watch = func(r *result.Entity) {
		if i := slices.IndexFunc(batch.Samples, func(s sample.Sample) bool { return s.Entity == r.ID && s.Time.Equal(r.Time) }); i >= 0 {
			_ = table.Write(row(truth, r, &batch.Samples[i]))
		}
	}
	labels, err := play(w, func(next sample.Batch) error {
		batch = next
		return observe(batch)
	})
	table.Flush()
	return labels, errors.Join(err, table.Error(), file.Close())
}

func row(truth *scorecard.Labels, r *result.Entity, s *sample.Sample) []string {
	replica, fault, left := scorecard.ReplicaOf(r.ID.Name), "", math.NaN()
	for _, f := range truth.Faults {
		for _, span := range f.Spans {
			if span.Replica == replica && !r.Time.Before(span.Onset) && !r.Time.After(span.End) {
				if fault = f.Causes[0]; !span.Failure.IsZero() {
					left = span.Failure.Sub(r.Time).Seconds()
				}
			}
		}
	}
	forecast, ok := r.Soonest()
	if !ok {
		forecast = math.NaN()
	}
	var behind []string
	for _, f := range r.Features {
		behind = append(behind, f.Name)
	}
	cells := []string{
		r.Time.UTC().Format(time.RFC3339), r.ID.Name, string(r.ID.Kind), fault, cell(left), strings.Join(truth.Doing(replica, r.Time, r.Time), "; "),
		string(r.State), string(r.Warning), cell(forecast), strings.Join(behind, " "),
	}
	for _, score := range append([]float32{r.Score}, r.Detectors[:]...) {
		if r.State != result.Scoring {
			score = float32(math.NaN())
		}
		cells = append(cells, cell(float64(score)))
	}
	for _, value := range s.Values {
		cells = append(cells, cell(value))
	}
	return cells
}

func cell(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}
