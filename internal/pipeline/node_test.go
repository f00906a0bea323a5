package pipeline_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// alone returns the sample of an entity that is a workload by itself.
func (w *world) alone(kind topology.Kind, values map[sample.Feature]float64) []sample.Sample {
	group := topology.Group{Workload: topology.Workload{Name: "only"}, Kind: kind}
	s := sample.Sample{Entity: topology.Entity{Group: group, Name: "only"}, Time: w.now, Values: sample.NoValues()}
	for f, value := range values {
		s.Values[f] = value
	}
	return []sample.Sample{s}
}

func TestANodeIsOverutilizedAbove73Percent(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	for _, phase := range []struct {
		cpu, memory float64
		want        []result.Pressure
	}{
		{0.85, 0.6, []result.Pressure{{Resource: "cpu", Over: true}, {Resource: "memory", Over: false}}},
		{0.2, 0.85, []result.Pressure{{Resource: "cpu", Over: false}, {Resource: "memory", Over: true}}},
		{0.6, 0.6, []result.Pressure{{Resource: "cpu", Over: false}, {Resource: "memory", Over: false}}},
		{0.745, 0.2, []result.Pressure{{Resource: "cpu", Over: true}, {Resource: "memory", Over: false}}}, // its noise crosses the threshold
	} {
		w.others = func() []sample.Sample {
			noise := 0.02 * math.Sin(float64(w.now.Unix())/50)
			return w.alone(topology.Node, map[sample.Feature]float64{
				sample.CPU: 8 * (phase.cpu + noise), sample.CPUCount: 8, sample.MemoryWorkingSet: 1000 * phase.memory, sample.MemoryLimit: 1000,
			})
		}
		w.run(5 * time.Minute)
		results := w.run(10 * time.Minute)
		for _, r := range results {
			assert.Equal(t, phase.want, r.Pressures, "%+v at %v", phase, r.Time)
		}
		assert.Empty(t, results.causes())
	}
}

func TestANodeThatReportsOnlyAShareOfItsCPUIsJudged(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.others = func() []sample.Sample {
		return w.alone(topology.Node, map[sample.Feature]float64{sample.CPUShare: 0.85})
	}
	assert.Equal(t, []result.Pressure{{Resource: "cpu", Over: true}}, w.run(5*time.Minute).last().Pressures)
}

func TestALeakingContainerWarnsButOneFullOfPageCacheDoesNot(t *testing.T) {
	for resident, want := range map[float64][]verdict.Cause{math.NaN(): {verdict.MemoryLeak}, 300 * mib: nil} {
		t.Run("", func(t *testing.T) {
			w := newWorld(t, 30*time.Second)
			used := 300.0 * mib
			w.others = func() []sample.Sample {
				return w.alone(topology.Container, map[sample.Feature]float64{
					sample.CPU: 0.2, sample.MemoryWorkingSet: used, sample.MemoryResident: resident, sample.MemoryLimit: 1000 * mib,
				})
			}
			w.learn()
			results := w.run(time.Hour, w.grow(&used, 600*mib, time.Hour))
			assert.Equal(t, want, results.causes())
		})
	}
}
