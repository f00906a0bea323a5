// Package series turns the pipeline's results into OpenTelemetry gauges.
package series

import (
	"iter"
	"math"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// ScopeName is the instrumentation scope of the emitted metrics.
const ScopeName = "github.com/foreshock/foreshock"

// Builder makes one round of gauges after another. It remembers what it
// emitted, so that a series that ends gets a last point without a value:
// exporters would otherwise keep serving it. Its zero value is ready.
type Builder struct {
	subjects map[subject]*emitted
	round    uint64
	listed   []*emitted // in this round
	points   []point    // of the subject at hand
}

// subject is the identity that a set of series shares. A workload's has no
// kind and no entity.
type subject struct {
	workload     topology.Workload
	kind         topology.Kind
	entity, node string
}

type point struct {
	metric Metric
	label  string
	value  float64 // NaN in the last point of a series
}

type emitted struct {
	subject
	round  uint64
	points []point
}

// Build copies what it needs of a snapshot, and returns its gauges in batches.
// Those are made as they are asked for, with the pipeline free for other use,
// until the next call.
func (b *Builder) Build(snapshot result.Snapshot) iter.Seq[pmetric.Metrics] {
	if b.subjects == nil {
		b.subjects = map[subject]*emitted{}
	}
	clear(b.listed)
	b.round, b.listed, b.points = b.round+1, b.listed[:0], b.points[:0] // a panic may have left some

	for _, r := range snapshot.Entities {
		b.entity(r)
	}
	for _, r := range snapshot.Workloads {
		b.workload(r)
	}
	for s, previous := range b.subjects {
		if previous.round != b.round {
			b.emit(s)
			delete(b.subjects, s)
		}
	}
	return batches(b.listed, pcommon.NewTimestampFromTime(snapshot.Time))
}

func (b *Builder) entity(r *result.Entity) {
	b.add(EntityState, string(r.State), 1)
	if r.State == result.Scoring {
		b.add(AnomalyScore, "", short(r.Score))
		for a, score := range r.Detectors {
			b.add(DetectorScore, detectors.Algorithm(a).String(), short(score))
		}
	}
	if r.Warning != verdict.None {
		b.add(Warning, string(r.Warning), 1)
	}
	if r.Urgent {
		b.add(WarningUrgent, string(r.Warning), 1)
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
	b.emit(subject{r.ID.Workload, r.ID.Kind, r.ID.Name, r.Node})
}

func (b *Builder) workload(r result.Workload) {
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
	b.emit(subject{workload: r.ID})
}

func (b *Builder) add(metric Metric, label string, value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		b.points = append(b.points, point{metric, label, value})
	}
}

// emit lists the added points for s, and ends its series that are not among them.
func (b *Builder) emit(s subject) {
	previous := b.subjects[s]
	if previous == nil {
		previous = &emitted{subject: s}
		b.subjects[s] = previous
	}
	// What is left of the last round's points is the series that end now.
	previous.points = slices.DeleteFunc(previous.points, func(old point) bool {
		return math.IsNaN(old.value) || slices.ContainsFunc(b.points, func(p point) bool { return p.metric == old.metric && p.label == old.label })
	})
	for i := range previous.points {
		previous.points[i].value = math.NaN()
	}
	previous.round, previous.points = b.round, append(previous.points, b.points...)
	b.listed, b.points = append(b.listed, previous), b.points[:0]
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
