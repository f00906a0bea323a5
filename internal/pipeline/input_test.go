package pipeline_test

import (
	"iter"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/task"
)

// deliver hands requests to the world as a collector would, and returns the results.
func (w *world) deliver(requests ...pmetric.Metrics) (results timeline) {
	for _, md := range requests {
		_, err := w.pipeline.Replay(w.t.Context(), w.extractor.Add(md, time.Time{}),
			func(r *result.Entity) { results = append(results, *r) }, func(*task.Task) error { return nil })
		require.NoError(w.t, err)
	}
	return results
}

// measure advances the world by a step, and returns what its JVMs would send.
func (w *world) measure() pmetric.Metrics {
	w.now = w.now.Add(w.step)
	md := pmetric.NewMetrics()
	for _, j := range w.jvms {
		j.Read(md, w.now)
	}
	return md
}

func joined(batches iter.Seq[pmetric.Metrics]) pmetric.Metrics {
	all := pmetric.NewMetrics()
	for md := range batches {
		md.ResourceMetrics().MoveAndAppendTo(all.ResourceMetrics())
	}
	return all
}

func eachNumber(md pmetric.Metrics, do func(metric string, point pmetric.NumberDataPoint)) {
	for _, rm := range md.ResourceMetrics().All() {
		for _, sm := range rm.ScopeMetrics().All() {
			for _, m := range sm.Metrics().All() {
				points := pmetric.NewNumberDataPointSlice()
				if m.Type() == pmetric.MetricTypeGauge {
					points = m.Gauge().DataPoints()
				} else if m.Type() == pmetric.MetricTypeSum {
					points = m.Sum().DataPoints()
				}
				for _, point := range points.All() {
					do(m.Name(), point)
				}
			}
		}
	}
}

func TestBadValuesNeverReachTheOutput(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("pod")
	w.learn()
	rng, scored := rand.New(rand.NewPCG(1, 1)), 0
	var builder series.Builder
	for range 300 {
		md := w.measure()
		eachNumber(md, func(metric string, point pmetric.NumberDataPoint) {
			switch n := rng.IntN(200); {
			case n < 3:
				point.SetDoubleValue([]float64{math.NaN(), math.Inf(1), -1}[n])
			case n == 3:
				point.SetDoubleValue(0)
				point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
			case n < 50 && metric == "jvm.memory.limit":
				point.SetDoubleValue(0)
			}
		})
		results := w.deliver(md)
		scored += len(results.in(result.Scoring))
		require.Empty(t, results.causes())

		output := joined(builder.Build(w.pipeline.Snapshot(w.now)))
		eachNumber(output, func(metric string, point pmetric.NumberDataPoint) {
			require.False(t, math.IsNaN(point.DoubleValue()) || math.IsInf(point.DoubleValue(), 0), metric)
		})
		require.Empty(t, w.deliver(output), "Foreshock's own output is no input")
	}
	assert.Greater(t, scored, 200)
}

func TestDuplicatesLatePointsAndResetsRaiseNothing(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	j := w.start("pod")
	w.learn()
	var results timeline
	earlier := w.measure()
	for i := range 200 {
		if i == 100 { // every counter starts again
			w.stop(j)
			w.start("pod")
		}
		md := w.measure()
		results, earlier = append(results, w.deliver(md, md, earlier)...), md
	}
	assert.Len(t, results, 200)
	assert.Empty(t, results.causes())
	assert.Equal(t, result.Scoring, results.last().State)
	for _, reason := range []features.Reason{features.Duplicate, features.Late, features.Reset} {
		assert.NotZero(t, w.extractor.Stats().Skipped[reason], reason)
	}
}

func TestPodTotalsAndDeadContainersChangeNoAdvice(t *testing.T) {
	t.Parallel()
	advice := func(noise bool) result.Workload {
		w := &world{t: t, now: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), step: 30 * time.Second, settings: config.DefaultPipeline()}
		w.settings.Replicas.SeesAll = true
		w.restart()
		for i := range 60 {
			md := w.measure()
			metrics := md.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics()
			cgroup := func(pod, container, id string, cores, memory, started float64) {
				for name, value := range map[string]float64{
					"container_cpu_usage_seconds_total": cores * 30 * float64(i), "container_memory_working_set_bytes": memory,
					"container_spec_cpu_quota": 1e5, "container_spec_cpu_period": 1e5, "container_start_time_seconds": started,
				} {
					m := metrics.AppendEmpty()
					m.SetName(name)
					point := m.SetEmptyGauge().DataPoints().AppendEmpty()
					point.SetTimestamp(pcommon.NewTimestampFromTime(w.now))
					point.SetDoubleValue(value)
					require.NoError(t, point.Attributes().FromRaw(map[string]any{"namespace": "prod", "pod": pod, "container": container, "id": id}))
				}
			}
			for _, pod := range []string{"shop-0", "shop-1"} {
				if noise {
					cgroup(pod, "", "/"+pod, 0.9, 100*mib, 1e9)
					cgroup(pod, "app", "/"+pod+"/dead", 0, 90*mib, 1e9)
					cgroup(pod+"0", "app", "/"+pod+"0/done", 0, 0, 1e9)
				}
				cgroup(pod, "app", "/"+pod+"/live", 0.9, 100*mib, 1.5e9)
			}
			w.deliver(md)
		}
		entities, workloads := w.report()
		assert.ElementsMatch(t, []string{"shop-0/app", "shop-1/app"}, entities)
		require.Len(t, workloads, 1)
		return workloads[0]
	}
	want, got := advice(false).Advice, advice(true).Advice
	assert.Greater(t, want.Recommended, 2)
	assert.Equal(t, []any{want.Current, want.Recommended, want.Reason}, []any{got.Current, got.Recommended, got.Reason})
}
