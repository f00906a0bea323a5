package replicas_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/replicas"
)

func TestAtFlatLoadTheCountDoesNotDependOnHowManyRun(t *testing.T) {
	for _, running := range []int{3, 5, 6, 7, 40} {
		want := replicas.Advice{Recommended: 6, Current: running, Reason: replicas.CPURequest}
		s := newScenario(t)
		assert.Equal(t, want, s.hold(10*time.Minute, spread(4.2, running)).last())
		assert.Equal(t, []int{6}, s.hold(5*time.Hour, spread(4.2, running)).counts())
	}
}

func TestTheCountRisesAtOnceAndFallsLater(t *testing.T) {
	s := newScenario(t)
	assert.Equal(t, 2, s.hold(6*time.Minute, spread(1, 4)).last().Recommended)
	assert.Equal(t, []int{5}, s.hold(30*time.Second, spread(3.4, 4)).counts())
	assert.Equal(t, replicas.Advice{Recommended: 5, Current: 4, Reason: replicas.Stabilizing}, s.hold(4*time.Minute, spread(1, 4)).last())
	assert.Equal(t, 2, s.hold(2*time.Minute, spread(1, 4)).last().Recommended)
}

func TestASmallStepDownWaitsLongerThanALargeOne(t *testing.T) {
	for cores, want := range map[float64]int{20: 30, 13: 19} {
		s := newScenario(t)
		s.hold(2*time.Hour, spread(21, 30))
		assert.Equal(t, want, s.hold(10*time.Minute, spread(cores, 30)).last().Recommended)
		assert.Equal(t, int(math.Ceil(cores/0.7)), s.hold(65*time.Minute, spread(cores, 30)).last().Recommended)
	}
}

func TestSpikesThatKeepComingStopMovingTheCount(t *testing.T) {
	s := newScenario(t)
	hours := func(n int) (all story) {
		for range n {
			all = append(all, s.hold(time.Hour-30*time.Second, spread(2, 4))...)
			all = append(all, s.hold(30*time.Second, spread(2.7, 4))...)
		}
		return all
	}
	assert.Greater(t, len(hours(4).counts()), 4)
	hours(8)
	assert.Less(t, len(hours(12).counts()), 12, "each spike would make two changes")
	assert.Equal(t, 3, s.hold(6*time.Hour, spread(2, 4)).last().Recommended)
}

func TestOurOwnRestartBlocksShrinkingOnly(t *testing.T) {
	assert.Equal(t, []int{10, 2}, newScenario(t).hold(6*time.Minute, spread(1, 10)).counts())
	assert.Equal(t, []int{13}, newScenario(t).hold(time.Minute, spread(9, 10)).counts())
}

func TestPartialDataBlocksShrinkingOnly(t *testing.T) {
	half := func(cores float64) observation {
		o := spread(cores, 10)
		o.Replicas, o.Ready = o.Replicas[:5], 10
		return o
	}
	s := newScenario(t)
	s.hold(time.Hour, spread(7, 10))
	quiet := s.hold(time.Hour, half(4))
	assert.Equal(t, []int{10}, quiet.counts())
	assert.Equal(t, replicas.PartialData, quiet.last().Reason)
	assert.Equal(t, 13, s.hold(time.Minute, half(9)).last().Recommended, "the unseen half is as busy")
}

func TestAPodThatNeverStartsNeitherAddsNorPinsReplicas(t *testing.T) {
	o := spread(2, 5)
	o.Desired, o.Ready = 10, 5
	assert.Equal(t, []int{10, 3}, newScenario(t).hold(time.Hour, o).counts())
}

func TestReplicasThatVanishUnadvisedAreMissedForAWhile(t *testing.T) {
	unlisted := func(cores float64, n int) observation {
		o := spread(cores, n)
		o.Desired = -1
		return o
	}
	s := newScenario(t)
	s.settings.SeesAll = true
	s.hold(10*time.Minute, unlisted(7, 10))
	assert.Equal(t, replicas.Advice{Recommended: 10, Current: 6, Reason: replicas.PartialData}, s.hold(14*time.Minute, unlisted(4.2, 6)).last())
	assert.Equal(t, 6, s.hold(2*time.Minute, unlisted(4.2, 6)).last().Recommended)
}

func TestMissingInputHoldsTheCountForABoundedTime(t *testing.T) {
	s := newScenario(t)
	s.hold(10*time.Minute, spread(4.2, 6))
	for _, advice := range s.hold(replicas.StaleFor, spread(unknown, 6)) {
		require.Equal(t, replicas.Advice{Recommended: 6, Current: 6, Reason: replicas.Stale}, advice)
	}
	assert.Equal(t, replicas.Advice{Current: 6, Reason: replicas.NoData}, s.hold(time.Minute, spread(unknown, 6)).last())
	assert.Equal(t, []int{6}, s.hold(4*time.Minute, spread(1, 6)).counts(), "what happened meanwhile is unknown")
}

func TestAnAbnormalFallHoldsShrinkingForABoundedTime(t *testing.T) {
	s := newScenario(t)
	s.hold(2*time.Hour, spread(7, 10))
	outage := s.hold(14*time.Minute, spread(0.5, 10))
	assert.Equal(t, []int{10}, outage.counts())
	assert.Equal(t, replicas.AbnormalFall, outage.last().Reason)
	assert.Equal(t, []int{10}, s.hold(time.Hour, spread(7, 10)).counts(), "the recovery is no surge")
	assert.Equal(t, []int{10, 1}, s.hold(17*time.Minute, spread(0.5, 10)).counts())
}

func TestAFallThatComesEveryDayIsNotAbnormal(t *testing.T) {
	s := newScenario(t)
	s.step, s.settings.Method = time.Minute, replicas.Reactive
	for _, want := range []replicas.Reason{replicas.AbnormalFall, replicas.CPURequest} {
		s.hold(12*time.Hour, spread(7, 10))
		assert.Equal(t, want, s.hold(12*time.Hour, spread(0.5, 10))[10].Reason)
	}
}

func TestARisingBacklogBlocksShrinking(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	s, o := newScenario(t), spread(2, 10)
	o.Backlog = 1000
	rising := s.play(time.Hour, func() observation { o.Backlog += 5; return o })
	assert.Equal(t, []int{10}, rising.counts())
	assert.Equal(t, replicas.RisingBacklog, rising.last().Reason)

	level := o.Backlog
	assert.Equal(t, []int{10, 3}, s.play(time.Hour, func() observation { o.Backlog = level + 20*rng.NormFloat64(); return o }).counts())
}

func TestNoiseAndAStartUpDelayCauseNoReversals(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s, cores := newScenario(t), 3+2.1*float64(seed)
		ordered := slices.Repeat([]int{int(cores)}, 8) // two minutes of them
		var all story
		for range 2 * time.Hour / s.step {
			all = append(all, s.play(s.step, func() observation {
				o := spread(cores*(1+0.05*rng.NormFloat64()), slices.Min(ordered))
				o.Desired = ordered[len(ordered)-1]
				return o
			})...)
			ordered = append(ordered[1:], all.last().Recommended)
		}
		assert.True(t, slices.IsSorted(all.counts()), "%v cores: %v", cores, all.counts())
		assert.LessOrEqual(t, float64(all.last().Recommended), 1.25*cores/0.7+1)
	}
}

func TestCPUThatIsNoLoadAddsNoReplica(t *testing.T) {
	for name, spoil := range map[string]func(r *replicas.Replica){
		"warming up":               func(r *replicas.Replica) { r.CPU, r.Warming = 2, true },
		"with a warning":           func(r *replicas.Replica) { r.CPU, r.Faulty = 2, true },
		"spinning, not yet warned": func(r *replicas.Replica) { r.CPU += 0.5 },
	} {
		for _, c := range []struct {
			healthy func(float64, int) observation
			spoilt  int
		}{{spread, 1}, {spread, 3}, {serving, 1}, {serving, 6}} {
			s, o := newScenario(t), c.healthy(4.2, 6)
			s.hold(2*time.Hour, o)
			for i := range c.spoilt {
				spoil(&o.Replicas[i])
			}
			assert.Equal(t, []int{6}, s.hold(2*time.Minute, o).counts(), "%d replicas %s", c.spoilt, name)
		}
	}
}

func TestAFaultyReplicaPinsNothing(t *testing.T) {
	s, o := newScenario(t), spread(2, 6)
	s.hold(10*time.Minute, spread(4.2, 6))
	o.Replicas[0].CPU, o.Replicas[0].Faulty = 2, true
	assert.Equal(t, []int{6, 3}, s.hold(10*time.Minute, o).counts())
}

func TestOneBusyReplicaAmongIdleOnesIsNotShrunkAway(t *testing.T) {
	o := spread(0.03, 3)
	o.Replicas[0].CPU = 1.8
	assert.Equal(t, []int{3}, newScenario(t).hold(time.Hour, o).counts())
}

func TestRequestsThatLastinglyCostMoreGetMoreReplicas(t *testing.T) {
	s, o := newScenario(t), serving(4.2, 6)
	s.hold(10*time.Minute, o)
	for i := range o.Replicas {
		o.Replicas[i].CPU *= 2
	}
	assert.Equal(t, 12, s.hold(4*time.Minute, o).last().Recommended)
}

func TestGrowingWorksWhileEveryReplicaWarmsUp(t *testing.T) {
	s, o := newScenario(t), serving(8.4, 6)
	s.hold(10*time.Minute, serving(4.2, 6))
	for i := range o.Replicas {
		o.Replicas[i].CPU, o.Replicas[i].Warming = 2, true
	}
	assert.Equal(t, 12, s.hold(time.Minute, o).last().Recommended)
}

func TestEveryCountHasItsReason(t *testing.T) {
	type (
		O = observation
		S = replicas.Settings
	)
	throttle := func(o *O) {
		for i := range o.Replicas {
			o.Replicas[i].Throttled = 0.5
		}
	}
	for _, c := range []struct {
		change func(*O, *S)
		count  int
		reason replicas.Reason
	}{
		{func(*O, *S) {}, 3, replicas.CPURequest},
		{func(o *O, _ *S) { o.Request = unknown }, 2, replicas.CPULimit},
		{func(_ *O, s *S) { s.CPUPerReplica = 0.5 }, 6, replicas.CPUPerReplica},
		{func(_ *O, s *S) { s.Target = 0.5 }, 4, replicas.CPURequest},
		{func(_ *O, s *S) { s.Min = 7 }, 7, replicas.Minimum},
		{func(_ *O, s *S) { s.Max = 2 }, 2, replicas.Maximum},
		{func(_ *O, s *S) { s.Signal = replicas.Requests }, 3, replicas.CPURequest},
		{func(_ *O, s *S) { s.Signal, s.PerReplica = replicas.Requests, 30 }, 10, replicas.PerReplica},
		{func(o *O, _ *S) { o.Request, o.Limit = unknown, 0.5 }, 8, replicas.Saturated + replicas.CPULimit},
		{func(o *O, _ *S) { o.Request, o.Limit = unknown, 0.6 }, 5, replicas.CPULimit},
		{func(o *O, _ *S) { o.Request, o.Limit = unknown, 0.6; throttle(o) }, 7, replicas.CPULimit},
		{func(o *O, _ *S) { throttle(o) }, 3, replicas.CPURequest}, // far under the limit, it only delays work
		{func(o *O, _ *S) { o.Request, o.Limit = unknown, unknown }, 0, replicas.CapacityUnknown},
		{func(o *O, _ *S) { o.Desired = -1 }, 0, replicas.PartialView},
		{func(o *O, s *S) { o.Desired, s.SeesAll = -1, true }, 3, replicas.CPURequest},
		{func(o *O, _ *S) { o.Desired = 8 }, 8, replicas.PartialData},
		{func(o *O, _ *S) { *o = spread(unknown, 4) }, 0, replicas.NoData},
		{func(o *O, _ *S) { *o = spread(math.Inf(1), 4) }, 0, replicas.NoData},
		{func(o *O, _ *S) { *o = spread(0, 4) }, 1, replicas.Minimum},
		{func(o *O, _ *S) { o.Controller = "Deployment" }, 3, replicas.CPURequest},
		{func(o *O, _ *S) { o.Controller = "StatefulSet" }, 0, replicas.NotEnabled},
		{func(o *O, s *S) { o.Controller, s.Controllers = "Job", []string{"Job"} }, 3, replicas.CPURequest},
	} {
		s, o := newScenario(t), serving(2, 4)
		c.change(&o, &s.settings)
		got := s.hold(10*time.Minute, o).last()
		assert.Equal(t, c.reason, got.Reason)
		assert.Equal(t, c.count, got.Recommended, c.reason)
	}
}

// Its table has 4 cores now against 3 predicted, 2 against 2 and 3 against 3.
func TestThePublishedMethodGivesThePapersWorkedExample(t *testing.T) {
	service := func(cores, gigabytes float64, overutilized bool) observation {
		o := spread(cores, 1)
		o.Replicas[0].Memory, o.Overutilized = gigabytes*1e9, overutilized
		return o
	}
	for _, c := range []struct {
		cores, gigabytes float64
		want             int
	}{{4, 4, 2}, {2, 2, 1}, {3, 3, 1}} {
		s := newScenario(t)
		s.settings.Method = replicas.Published
		assert.Equal(t, replicas.Learning, s.hold(15*time.Minute, service(2, 2, true)).last().Reason)
		for range 3 {
			s.hold(time.Hour, service(2, 2, false))
			s.hold(time.Hour, service(3, 3, false))
			s.hold(time.Hour, service(3, 4, false))
		}
		assert.Equal(t, replicas.Advice{Recommended: 1, Current: 1, Reason: replicas.NodesHealthy}, s.hold(s.step, service(c.cores, c.gigabytes, false)).last())
		assert.Equal(t, replicas.Advice{Recommended: c.want, Current: 1, Reason: replicas.NodeOverutilized}, s.hold(s.step, service(c.cores, c.gigabytes, true)).last())
	}
}

func TestNoisyReadingsEverySecondHideNoDemand(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	s := newScenario(t)
	s.step = time.Second
	noisy := func(cores float64) func() observation {
		return func() observation {
			o := serving(cores, 2)
			for i := range o.Replicas {
				o.Replicas[i].CPU *= 0.2 + 1.6*rng.Float64()
			}
			return o
		}
	}
	s.play(20*time.Minute, noisy(0.3))
	assert.GreaterOrEqual(t, s.play(time.Minute, noisy(1.6)).last().Recommended, 3)
}
