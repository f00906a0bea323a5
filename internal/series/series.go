// Package series turns the engine's results into OpenTelemetry gauges.
package series

import (
	"math"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

// ScopeName is the instrumentation scope of the emitted metrics.
const ScopeName = "github.com/foreshock/foreshock"

// Builder makes one batch of gauges after another. It remembers what it
// emitted, so that a series that ends gets a last point without a value:
// exporters would otherwise keep serving it. Its zero value is ready.
type Builder struct {
	subjects map[subject]*emitted
	round    uint64
	now      pcommon.Timestamp
	metrics  pmetric.MetricSlice
	gauges   map[Metric]pmetric.NumberDataPointSlice
	points   []point
}

// subject is the identity that a set of series shares. A workload's has no
// kind and no entity.
type subject struct {
	workload     sample.Workload
	kind         sample.Kind
	entity, node string
}

type point struct {
	metric Metric
	label  string
	value  float64
}

type emitted struct {
	round  uint64
	points []point
}

// Build returns the gauges for the engine's state at now.
func (b *Builder) Build(e *engine.Engine, now time.Time) pmetric.Metrics {
	md := pmetric.NewMetrics()
	scope := md.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty()
	scope.Scope().SetName(ScopeName)
	if b.subjects == nil {
		b.subjects = map[subject]*emitted{}
	}
	b.round, b.now, b.metrics = b.round+1, pcommon.NewTimestampFromTime(now), scope.Metrics()
	b.gauges, b.points = map[Metric]pmetric.NumberDataPointSlice{}, b.points[:0] // a panic may have left some

	e.Report(now, b.entity, b.workload)
	for s, previous := range b.subjects {
		if previous.round != b.round {
			b.emit(s)
			delete(b.subjects, s)
		}
	}
	b.metrics, b.gauges = pmetric.MetricSlice{}, nil // the batch is the caller's now
	return md
}

func (b *Builder) entity(r *engine.Result) {
	b.add(EntityState, string(r.State), 1)
	if r.State == engine.Scoring {
		b.add(AnomalyScore, "", short(r.Score))
		for d, score := range r.Detectors {
			b.add(DetectorScore, detectors.Detector(d).String(), short(score))
		}
	}
	if r.Warning != verdict.None {
		b.add(Warning, string(r.Warning), 1)
	}
	for _, f := range r.Features {
		b.add(FeatureScore, f.Name, short(f.Score))
		b.add(FeatureObserved, f.Name, short(f.Observed))
		b.add(FeatureExpected, f.Name, short(f.Expected))
	}
	for _, f := range r.Forecasts {
		b.add(Exhaustion, f.Resource, math.Round(f.Seconds))
	}
	if r.NoHeapEvidence {
		b.add(ExhaustionState, "no_heap_evidence", 1)
	}
	for _, p := range r.Pressures {
		over := 0.0
		if p.Over {
			over = 1
		}
		b.add(NodeOverutilized, p.Resource, over)
	}
	b.emit(subject{r.Entity.Workload, r.Entity.Kind, r.Entity.Name, r.Node})
}

func (b *Builder) workload(r engine.WorkloadResult) {
	b.add(LearningProgress, "", r.Progress)
	if r.Advice.Reason != "" {
		b.add(ReplicasReason, string(r.Advice.Reason), 1)
	}
	if r.Advice.Recommended > 0 {
		b.add(ReplicasRecommended, "", float64(r.Advice.Recommended))
	}
	if r.Advice.Current > 0 {
		b.add(ReplicasCurrent, "", float64(r.Advice.Current))
	}
	b.emit(subject{workload: r.Workload})
}

func (b *Builder) add(metric Metric, label string, value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		b.points = append(b.points, point{metric, label, value})
	}
}

// emit writes the added points for s, and ends its series that are not among them.
func (b *Builder) emit(s subject) {
	previous := b.subjects[s]
	if previous == nil {
		previous = &emitted{}
		b.subjects[s] = previous
	}
	for _, old := range previous.points {
		if !slices.ContainsFunc(b.points, func(p point) bool { return p.metric == old.metric && p.label == old.label }) {
			b.write(s, old).SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
		}
	}
	for _, p := range b.points {
		b.write(s, p).SetDoubleValue(p.value)
	}
	previous.round, previous.points = b.round, append(previous.points[:0], b.points...)
	b.points = b.points[:0]
}

func (b *Builder) write(s subject, p point) pmetric.NumberDataPoint {
	definition := &Catalog[p.metric]
	gauge, ok := b.gauges[p.metric]
	if !ok {
		m := b.metrics.AppendEmpty()
		m.SetName(definition.Name)
		m.SetUnit(definition.Unit)
		m.SetDescription(definition.Help)
		gauge = m.SetEmptyGauge().DataPoints()
		b.gauges[p.metric] = gauge
	}
	dp := gauge.AppendEmpty()
	dp.SetTimestamp(b.now)
	pairs := [...][2]string{
		{KindKey, string(s.kind)},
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
	return dp
}

// short widens x to six significant digits, without the noise that a float32
// would show in the rest.
func short(x float32) float64 {
	if x == 0 {
		return 0
	}
	exponent := 5 - int(math.Floor(math.Log10(math.Abs(float64(x)))))
	if exponent < 0 {
		return float64(x)
	}
	scale := math.Pow10(exponent)
	return math.Round(float64(x)*scale) / scale
}
