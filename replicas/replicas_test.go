package replicas_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/replicas"
)

var unknown = math.NaN()

// spread shares out cores evenly over n replicas with a request of one core.
func spread(cores float64, n int) replicas.Observation {
	return replicas.Observation{
		Replicas: slices.Repeat([]replicas.Replica{{CPU: cores / float64(n)}}, n),
		Request:  1, Limit: 2, Desired: n,
	}
}

type scenario struct {
	advisor  replicas.Advisor
	settings replicas.Settings
	now      time.Time
}

func newScenario() *scenario {
	return &scenario{settings: replicas.DefaultSettings(), now: time.Unix(1e9, 0)}
}

// hold shows the same observation every 15 s for d and returns the last advice.
func (s *scenario) hold(d time.Duration, o replicas.Observation) (advice replicas.Advice) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(15 * time.Second)
		o.Time = s.now
		advice = s.advisor.Advise(s.settings, &o)
	}
	return advice
}

func TestAtFlatLoadTheCountDoesNotDependOnHowManyRun(t *testing.T) {
	for _, running := range []int{5, 6, 40} {
		want := replicas.Advice{Recommended: 6, Current: running, Reason: replicas.CPURequest}
		assert.Equal(t, want, newScenario().hold(10*time.Minute, spread(4.2, running)))
	}
}

func TestTheCountRisesAtOnceAndFallsLater(t *testing.T) {
	s := newScenario()
	assert.Equal(t, 2, s.hold(10*time.Minute, spread(1, 4)).Recommended)
	assert.Equal(t, 5, s.hold(30*time.Second, spread(3.4, 4)).Recommended)
	assert.Equal(t, replicas.Advice{Recommended: 5, Current: 4, Reason: replicas.Stabilizing}, s.hold(4*time.Minute, spread(1, 4)))
	assert.Equal(t, 2, s.hold(2*time.Minute, spread(1, 4)).Recommended)
}

func TestOurOwnRestartBlocksShrinkingOnly(t *testing.T) {
	assert.Equal(t, 10, newScenario().hold(time.Minute, spread(1, 10)).Recommended)
	assert.Equal(t, 13, newScenario().hold(time.Minute, spread(9, 10)).Recommended)
}

func TestEveryCountHasItsReason(t *testing.T) {
	type (
		O = replicas.Observation
		S = replicas.Settings
	)
	for _, c := range []struct {
		change func(*O, *S)
		count  int
		reason replicas.Reason
	}{
		{func(o *O, _ *S) { o.Request = unknown }, 2, replicas.CPULimit},
		{func(_ *O, s *S) { s.CPUPerReplica = 0.5 }, 6, replicas.Configured},
		{func(_ *O, s *S) { s.Target = 0.5 }, 4, replicas.CPURequest},
		{func(_ *O, s *S) { s.Min = 7 }, 7, replicas.Minimum},
		{func(_ *O, s *S) { s.Max = 2 }, 2, replicas.Maximum},
		{func(o *O, _ *S) { o.Request, o.Limit = unknown, unknown }, 0, replicas.CapacityUnknown},
		{func(o *O, _ *S) { o.Desired = -1 }, 0, replicas.PartialView},
		{func(o *O, s *S) { o.Desired, s.SeesAll = -1, true }, 3, replicas.CPURequest},
		{func(o *O, _ *S) { o.Desired = 8 }, 8, replicas.PartialData},
		{func(o *O, _ *S) { *o = spread(unknown, 4) }, 0, replicas.NoData},
		{func(o *O, _ *S) { o.Replicas[0] = replicas.Replica{CPU: 2, Atypical: true} }, 3, replicas.CPURequest},
	} {
		s, o := newScenario(), spread(2, 4)
		c.change(&o, &s.settings)
		got := s.hold(10*time.Minute, o)
		assert.Equal(t, c.reason, got.Reason)
		assert.Equal(t, c.count, got.Recommended, c.reason)
	}
}
