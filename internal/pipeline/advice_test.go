package pipeline_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/verdict"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// service is a world whose JVMs share a load evenly. Its 1,000 requests a
// second need five replicas, with room for noise.
type service struct {
	*world
	load    float64
	started int
	counts  []int // as advised, without repeats
}

func newService(t *testing.T, options ...func(*world)) *service {
	s := &service{load: 1000}
	s.world = newWorld(t, 15*time.Second, append(options, func(w *world) { w.settings.Replicas.SeesAll = true })...)
	s.add(5)
	return s
}

// undetected saves the time that training the detectors would take.
func undetected(w *world) { w.settings.Learning.MinSamples, w.step = 2000, time.Minute }

func (s *service) add(n int) {
	for range n {
		s.started++
		s.start(fmt.Sprint("pod-", s.started))
	}
}

func (s *service) serve(d time.Duration, change ...func()) (results timeline) {
	for range d / s.step {
		for _, j := range s.jvms {
			j.Load = s.load / float64(len(s.jvms))
		}
		results = append(results, s.run(s.step, change...)...)
		s.counts = slices.Compact(append(s.counts, s.advice().Recommended))
	}
	return results
}

// settle serves until the workload has a model, and forgets the counts so far.
func (s *service) settle() {
	require.Equal(s.t, result.Scoring, s.serve(45*time.Minute).last().State)
	require.Equal(s.t, 5, s.advice().Recommended)
	s.counts = nil
}

func (s *service) advice() replicas.Advice {
	if _, workloads := s.report(); len(workloads) > 0 {
		return workloads[0].Advice
	}
	return replicas.Advice{}
}

func TestARolloutAtFlatLoadRaisesNeitherAdviceNorAWarning(t *testing.T) {
	for name, batch := range map[string]int{"one by one": 1, "all at once": 5} {
		t.Run(name, func(t *testing.T) {
			s := newService(t)
			s.settle()
			born := map[string]time.Time{}
			compile := func() {
				for _, j := range s.jvms {
					if j.ExtraCPU = 0; s.now.Sub(born[j.Instance]) < 90*time.Second {
						j.ExtraCPU = 0.4
					}
				}
			}
			var results timeline
			for range 5 / batch {
				s.add(batch)
				for _, j := range s.jvms[5:] {
					born[j.Instance] = s.now
				}
				results = append(results, s.serve(30*time.Second, compile)...)
				s.jvms = s.jvms[batch:]
			}
			assert.Empty(t, append(results, s.serve(10*time.Minute, compile)...).causes())
			assert.Equal(t, []int{5}, s.counts)
		})
	}
}

func TestGrowingWorksRightAfterAFullRollout(t *testing.T) {
	s := newService(t)
	s.settle()
	s.jvms, s.load = nil, 1400
	s.add(5)
	s.serve(time.Minute)
	assert.GreaterOrEqual(t, s.advice().Recommended, 6)
}

func TestACrashLoopWarnsAndAddsNoReplica(t *testing.T) {
	s := newService(t)
	s.settle()
	s.jvms[0].ExtraCPU = 0.4
	var results timeline
	for range 8 {
		s.jvms[0].Restart()
		results = append(results, s.serve(time.Minute)...)
	}
	assert.Equal(t, []verdict.Cause{verdict.CrashLoop}, results.causes())
	assert.Equal(t, []int{5}, s.counts)
}

func TestAReplicaThatLeavesIsNotCountedBesideThoseThatTookItsLoad(t *testing.T) {
	s := newService(t)
	s.settle()
	s.add(5)
	s.serve(5 * time.Minute)
	s.jvms = s.jvms[:5]
	s.serve(5 * time.Minute)
	assert.Equal(t, []int{5}, s.counts)
}

func TestALeakOrASpinningThreadNeitherAddsNorPinsReplicas(t *testing.T) {
	for cause, fault := range map[verdict.Cause]func(*service){
		verdict.CPUSpin:  func(s *service) { s.jvms[0].ExtraCPU, s.jvms[1].ExtraCPU = 0.4, 0.4 },
		verdict.HeapLeak: func(s *service) { s.jvms[0].Live = min(s.jvms[0].Live+5*mib, 700*mib) },
	} {
		t.Run(string(cause), func(t *testing.T) {
			s := newService(t)
			s.settle()
			assert.Contains(t, s.serve(25*time.Minute, func() { fault(s) }).causes(), cause)
			assert.Equal(t, []int{5}, s.counts)
			s.load = 600
			s.serve(25*time.Minute, func() { fault(s) })
			assert.Less(t, s.advice().Recommended, 5)
		})
	}
}

func TestDemandAndTheLastCountOutliveARestart(t *testing.T) {
	directory := t.TempDir()
	s := newService(t, storedIn(directory), undetected)
	s.serve(5 * time.Hour)
	assert.True(t, slices.ContainsFunc(s.tasks, func(job *task.Task) bool { return job.Work == task.Fit }))
	s.load = 1500
	s.serve(time.Minute)
	before := s.advice().Recommended
	require.Greater(t, before, 5)

	s.load = 1000
	s.shutDown()
	s.restart()
	s.serve(3 * time.Minute)
	assert.Equal(t, before, s.advice().Recommended)
	s.load = 100
	s.serve(10 * time.Minute)
	assert.Equal(t, replicas.AbnormalFall, s.advice().Reason, "it knows what is normal")

	stored, err := s.store.LoadDemand(t.Context(), shop.Workload)
	require.NoError(t, err)
	assert.NotNil(t, stored.State.Model)
}

func TestDemandIsStoredOnlyWhereItIsOfUse(t *testing.T) {
	for name, c := range map[string]struct {
		lives  time.Duration
		change func(*config.Pipeline)
		files  int
	}{
		"a service":   {2 * time.Hour, func(*config.Pipeline) {}, 1},
		"short-lived": {5 * time.Minute, func(*config.Pipeline) {}, 0},
		"frozen":      {2 * time.Hour, func(s *config.Pipeline) { s.Learning.Frozen = true }, 0},
		"no advice": {2 * time.Hour, func(s *config.Pipeline) {
			s.Replicas.Workloads = map[string]replicas.Override{"shop": {Enabled: new(false)}}
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			s := newService(t, storedIn(directory), undetected, func(w *world) { c.change(&w.settings) })
			s.serve(c.lives)
			s.shutDown()
			files, _ := filepath.Glob(filepath.Join(directory, "*"+modelstore.DemandSuffix))
			assert.Len(t, files, c.files)
		})
	}
}

func TestAUsersSeriesCanBeTheDemandAndTheBacklog(t *testing.T) {
	s := newService(t, func(w *world) {
		w.settings.Replicas.Workloads = map[string]replicas.Override{"shop": {Signal: new("orders"), PerReplica: new(10.0), Backlog: new("lag")}}
	})
	orders, lag := 56.0, 0.0
	s.others = func() []sample.Sample {
		return []sample.Sample{{
			Entity: topology.Entity{Group: topology.Group{Workload: topology.Workload{Name: "shop"}, Kind: topology.Custom}, Name: "broker"},
			Time:   s.now, Values: sample.NoValues(), Custom: []sample.CustomValue{{Name: "lag", Value: lag}, {Name: "orders", Value: orders}},
		}}
	}
	s.serve(6 * time.Minute)
	assert.Equal(t, replicas.Advice{Recommended: 8, Current: 5, Reason: replicas.PerReplica}, s.advice())
	orders = 20
	s.serve(10*time.Minute, func() { lag += 100 })
	assert.Equal(t, replicas.Advice{Recommended: 8, Current: 5, Reason: replicas.RisingBacklog}, s.advice())
	s.serve(10*time.Minute, func() { lag -= 100 })
	assert.Equal(t, 3, s.advice().Recommended)

	s.others = nil
	s.serve(5 * time.Minute)
	assert.Equal(t, replicas.Stale, s.advice().Reason)
}
