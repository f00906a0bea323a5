// Package seriestest makes up the connector's output, for tests of what reads it.
package seriestest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/series"
)

// Subject is an entity or, without Entity and Kind, a workload.
type Subject struct{ Cluster, Namespace, Workload, Entity, Kind, Node string }

// Batch is the gauges of one moment.
type Batch struct {
	Metrics pmetric.Metrics
	now     pcommon.Timestamp
	gauges  [len(series.Catalog)]pmetric.NumberDataPointSlice
}

// NewBatch returns a batch with no points.
func NewBatch(now time.Time) *Batch {
	b := &Batch{Metrics: pmetric.NewMetrics(), now: pcommon.NewTimestampFromTime(now)}
	metrics := b.Metrics.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics()
	for i, definition := range series.Catalog {
		m := metrics.AppendEmpty()
		m.SetName(definition.Name)
		m.SetUnit(definition.Unit)
		b.gauges[i] = m.SetEmptyGauge().DataPoints()
	}
	return b
}

// Add adds a value.
func (b *Batch) Add(s Subject, metric series.Metric, label string, value float64) *Batch {
	b.point(s, metric, label).SetDoubleValue(value)
	return b
}

// End adds a series' last point.
func (b *Batch) End(s Subject, metric series.Metric, label string) {
	b.point(s, metric, label).SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
}

// Scored adds the five series of an entity that is being scored.
func (b *Batch) Scored(s Subject, score float64) *Batch {
	return b.Add(s, series.EntityState, "scoring", 1).Add(s, series.AnomalyScore, "", score).
		Add(s, series.DetectorScore, "lstm", 0.9*score).Add(s, series.DetectorScore, "rbm", 1.1*score).Add(s, series.DetectorScore, "kmeans", score)
}

// SetTime moves all points to another moment.
func (b *Batch) SetTime(now time.Time) {
	for _, gauge := range b.gauges {
		for _, point := range gauge.All() {
			point.SetTimestamp(pcommon.NewTimestampFromTime(now))
		}
	}
}

func (b *Batch) point(s Subject, metric series.Metric, label string) pmetric.NumberDataPoint {
	point := b.gauges[metric].AppendEmpty()
	point.SetTimestamp(b.now)
	for _, pair := range [][2]string{
		{series.KindKey, s.Kind},
		{series.ClusterKey, s.Cluster},
		{series.NamespaceKey, s.Namespace},
		{series.WorkloadKey, s.Workload},
		{series.EntityKey, s.Entity},
		{series.NodeKey, s.Node},
		{series.Catalog[metric].Label, label},
	} {
		if pair[1] != "" {
			point.Attributes().PutStr(pair[0], pair[1])
		}
	}
	return point
}

// Fleet returns a batch for so many healthy JVMs, ten to a workload.
func Fleet(entities int) *Batch {
	b, random := NewBatch(time.Now()), rand.New(rand.NewPCG(1, 2))
	for i := range entities {
		workload := fmt.Sprint("service-", i/10)
		b.Scored(Subject{
			Namespace: fmt.Sprint("team-", i/500), Workload: workload, Entity: fmt.Sprintf("%s-7d9c8b6f5d-%05d", workload, i),
			Kind: "jvm", Node: fmt.Sprint("node-", i%300),
		}, float64(random.IntN(500_000))/1e6)
	}
	return b
}
