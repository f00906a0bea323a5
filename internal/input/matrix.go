package input

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func nameOf(labels model.Metric) string { return string(labels[model.MetricNameLabel]) }

// describe is features.Describe for a series' labels.
func describe(labels model.Metric) (counter bool, scale float64) {
	attrs := pcommon.NewMap()
	for name, value := range labels {
		attrs.PutStr(string(name), string(value))
	}
	return features.Describe(nameOf(labels), attrs)
}

func isCounter(stream *model.SampleStream) bool {
	counter, _ := describe(stream.Metric)
	return counter
}

func sortByTime(pairs []model.SamplePair) {
	slices.SortStableFunc(pairs, func(a, b model.SamplePair) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
}

// matrixRecords uses up the matrix. Each record covers a span.
func matrixRecords(matrix model.Matrix, span time.Duration, target int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for first, md := range promql.NewPage(matrix).Requests(span) {
			if !yield(record{time: first, metrics: md, target: target}, nil) {
				return
			}
		}
	}
}

// snapshot returns the largest value of every series, as if it were measured at the given time.
func snapshot(matrix model.Matrix, at time.Time) pmetric.Metrics {
	moment := make(model.Matrix, len(matrix))
	for i, stream := range matrix {
		pair := slices.MaxFunc(stream.Values, func(a, b model.SamplePair) int { return cmp.Compare(a.Value, b.Value) })
		pair.Timestamp = model.TimeFromUnixNano(at.UnixNano())
		moment[i] = &model.SampleStream{Metric: stream.Metric, Values: []model.SamplePair{pair}}
	}
	for _, md := range promql.NewPage(moment).Requests(scrapeSpan) {
		return md
	}
	return pmetric.NewMetrics()
}

// subjects are whom some series describe when they are read by themselves.
type subjects struct {
	entities map[topology.Entity]bool
	replicas map[string]bool
	unused   int // series that no rule had a use for
}

func subjectsOf(matrix model.Matrix, series []config.CustomSeries) subjects {
	found := subjects{entities: map[topology.Entity]bool{}, replicas: map[string]bool{}}
	note := func(batch sample.Batch) {
		for i := range batch.Samples {
			found.entities[batch.Samples[i].Entity], found.replicas[batch.Samples[i].Replica] = true, true
		}
	}
	x := features.NewExtractor(config.Input{Series: series})
	note(x.Add(snapshot(matrix, time.Unix(1<<32, 0)), time.Time{})) // any time after the start of every process
	note(x.Flush())
	stats := x.Stats()
	found.unused = len(matrix) - int(stats.Accepted+stats.Skipped[features.Undefined])
	return found
}

func intersect[K comparable](a, b map[K]bool) bool {
	for key := range a {
		if b[key] {
			return true
		}
	}
	return false
}
