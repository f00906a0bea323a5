package replicas_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/replicas/regress"
)

// hourly is a job that triples demand for the first ten minutes of each hour.
func (s *scenario) hourly() observation {
	if s.now.Minute() < 10 {
		return spread(12, 20)
	}
	return spread(4, 20)
}

func TestEveryRegressorHasReplicasReadyForAJobThatRecurs(t *testing.T) {
	for _, kind := range append(regress.Kinds, "") {
		s := newScenario(t)
		s.step, s.settings.Regressor = time.Minute, kind
		s.play(2*day+45*time.Minute, s.hourly)
		assert.Less(t, s.play(time.Minute, s.hourly).last().Recommended, 9, "%s: nothing is kept in between", kind)
		before := s.play(12*time.Minute, s.hourly).last()
		assert.GreaterOrEqual(t, before.Recommended, 12, "%s: two minutes before", kind)
		assert.Equal(t, replicas.Forecast+replicas.CPURequest, before.Reason)
	}
}

func TestAForecastThatStopsBeingRightIsDropped(t *testing.T) {
	s := newScenario(t)
	s.step = time.Minute
	s.play(8*time.Hour, s.hourly)
	state := s.advisor.State(&s.settings)
	state.Model.Low, state.Model.High = 2, 2 // it now expects a surge at all times
	s.advisor = replicas.Advisor{}
	s.advisor.Restore(&s.settings, state, s.now)

	all := s.hold(80*time.Minute, spread(4, 20))
	assert.True(t, slices.ContainsFunc(all, func(a replicas.Advice) bool { return a.Recommended > 20 }))
	assert.Less(t, all.last().Recommended, 13)
	assert.NotContains(t, all.last().Reason, replicas.Forecast)
}

func TestARestoredAdvisorCarriesOn(t *testing.T) {
	s := newScenario(t)
	s.step = time.Minute
	s.play(day+30*time.Minute, s.hourly)
	state := s.advisor.State(&s.settings)
	require.NoError(t, state.Validate())

	restarted := newScenario(t)
	restarted.step, restarted.now = s.step, s.now
	restarted.play(3*time.Minute, restarted.hourly) // loading takes a while
	restarted.advisor.Restore(&restarted.settings, state, restarted.now)
	assert.Equal(t, s.play(28*time.Minute, s.hourly).last(), restarted.play(25*time.Minute, restarted.hourly).last())
	assert.Equal(t, s.advisor.State(&s.settings).Demand.End, restarted.advisor.State(&s.settings).Demand.End)

	other := newScenario(t)
	other.settings.Signal = replicas.Requests
	other.advisor.Restore(&other.settings, state, s.now)
	assert.Empty(t, other.advisor.State(&other.settings).Demand.Values, "a history of CPU says nothing of another signal")
}

func TestHistoryIsBounded(t *testing.T) {
	s := newScenario(t)
	s.step, s.settings.Method = 5*time.Minute, replicas.Reactive
	s.hold(40*day, spread(4, 6))
	assert.Len(t, s.advisor.State(&s.settings).Demand.Values, int(14*day/time.Minute))
}

func BenchmarkAdvise50Replicas(b *testing.B) {
	var advisor replicas.Advisor
	settings, o := replicas.DefaultSettings(), serving(30, 50)
	o.Time, o.Step = time.Unix(1e9, 0), 15*time.Second
	for b.Loop() {
		o.Time = o.Time.Add(o.Step)
		advisor.Advise(&settings, &o)
	}
}

func TestReplicasAreReadyForADailyOpeningBell(t *testing.T) {
	s := newScenario(t)
	s.step, s.settings.Regressor = time.Minute, regress.Boosting
	office := func() observation {
		if hour := s.now.Hour(); hour >= 9 && hour < 17 {
			return spread(20, 30)
		}
		return spread(4, 30)
	}
	assert.Less(t, s.play(2*day+8*time.Hour+50*time.Minute, office).last().Recommended, 9)
	assert.GreaterOrEqual(t, s.play(8*time.Minute, office).last().Recommended, 20)
}

func TestASteadyClimbIsExpectedToGoOn(t *testing.T) {
	s, cores := newScenario(t), 7.0
	s.step = time.Minute
	s.hold(2*time.Hour, spread(cores, 40))
	got := s.play(6*time.Minute, func() observation { cores += 2.1; return spread(cores, 40) }).last()
	assert.GreaterOrEqual(t, float64(got.Recommended), (cores+2*2.1)/0.7)
}
