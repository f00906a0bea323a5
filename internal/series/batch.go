package series

import (
	"iter"
	"math"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// batchPoints is where a batch is closed, at the end of a subject. It keeps a
// batch well under the 4 MiB that an OTLP receiver takes by default.
const batchPoints = 5000

func batches(subjects []*emitted, now pcommon.Timestamp) iter.Seq[pmetric.Metrics] {
	return func(yield func(pmetric.Metrics) bool) {
		for rest := subjects; len(rest) > 0; {
			b := newBatch(now)
			for ; len(rest) > 0 && b.points < batchPoints; rest = rest[1:] {
				for _, p := range rest[0].points {
					b.write(&rest[0].subject, p)
				}
			}
			if !yield(b.Metrics) {
				return
			}
		}
	}
}

type batch struct {
	pmetric.Metrics
	now    pcommon.Timestamp
	scope  pmetric.ScopeMetrics
	gauges [len(Catalog)]pmetric.NumberDataPointSlice
	points int
}

func newBatch(now pcommon.Timestamp) *batch {
	b := &batch{Metrics: pmetric.NewMetrics(), now: now}
	b.scope = b.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty()
	b.scope.Scope().SetName(ScopeName)
	return b
}

func (b *batch) write(s *subject, p point) {
	definition, gauge := &Catalog[p.metric], &b.gauges[p.metric]
	if *gauge == (pmetric.NumberDataPointSlice{}) {
		m := b.scope.Metrics().AppendEmpty()
		m.SetName(definition.Name)
		m.SetUnit(definition.Unit)
		m.SetDescription(definition.Help)
		*gauge = m.SetEmptyGauge().DataPoints()
	}
	dp := gauge.AppendEmpty()
	b.points++
	dp.SetTimestamp(b.now)
	if math.IsNaN(p.value) {
		dp.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
	} else {
		dp.SetDoubleValue(p.value)
	}

	pairs := [...][2]string{
		{KindKey, string(s.kind)},
		{ClusterKey, s.workload.Cluster},
		{NamespaceKey, s.workload.Namespace},
		{WorkloadKey, s.workload.Name},
		{EntityKey, s.entity},
		{NodeKey, s.node},
		{definition.Label, p.label},
	}
	attributes := dp.Attributes()
	attributes.EnsureCapacity(len(pairs))
	for _, pair := range pairs {
		if pair[1] != "" {
			attributes.PutStr(pair[0], pair[1])
		}
	}
}
