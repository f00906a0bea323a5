package promql_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/testkit/promqltest"
)

// following polls a server once a step.
type following struct {
	*promql.Follower
	seen
	t      *testing.T
	server *promqltest.Server
	lost   []string
}

var start = noon.Add(-20 * time.Minute)

func follow(t *testing.T, series ...promqltest.Series) *following {
	server := &promqltest.Server{Now: noon, Series: series}
	f := &following{Follower: promql.NewFollower(connect(t, server), start, 0), seen: seen{}, t: t, server: server}
	f.run(time.Minute)
	return f
}

func (f *following) run(d time.Duration) {
	for range d / promqltest.Step {
		f.pollAfter(promqltest.Step)
	}
}

func (f *following) pollAfter(d time.Duration) {
	f.server.Change(func() { f.server.Now = f.server.Now.Add(d) })
	require.NoError(f.t, f.read(f.Poll(f.t.Context(), f.server.Now)))
	f.lost = append(f.lost, f.Lost...)
}

func (f *following) delay(series int, by time.Duration) {
	f.server.Change(func() { f.server.Series[series].Late = by })
}

func (f *following) requireAllStored() {
	f.t.Helper()
	for _, series := range f.server.Series {
		f.requireAll(f.t, series, start, f.server.Now.Add(-series.Late))
	}
}

// reach is the median length of the queries in the next few minutes.
func (f *following) reach() time.Duration {
	f.server.Change(func() { f.server.Ranges = nil })
	f.run(4 * time.Minute)
	return slices.Sorted(slices.Values(f.server.Ranges))[len(f.server.Ranges)/2].Truncate(time.Second)
}

func TestEachSourceIsFollowedAtItsOwnDelay(t *testing.T) {
	eu, us := promqltest.CPU("eu"), promqltest.CPU("us")
	eu.Late, us.Late = 80*time.Second, 7*time.Minute
	f := follow(t, promqltest.CPU("local"), eu, us)
	for range 80 {
		f.run(promqltest.Step)
		f.requireAllStored()
	}
	assert.InDelta(t, us.Late, f.Delay, float64(2*promqltest.Step))
}

func TestASourceThatStallsLosesNothingAndPollsThenShortenAgain(t *testing.T) {
	f := follow(t, promqltest.CPU("eu"), promqltest.CPU("us"))
	usual := f.reach()
	assert.Equal(t, promql.Overlap+promqltest.Step, usual)
	for late := promqltest.Step; late <= 6*time.Minute; late += promqltest.Step {
		f.delay(1, late)
		f.run(promqltest.Step)
	}
	f.delay(1, 0)
	f.run(promqltest.Step)
	f.requireAllStored()

	f.run(promql.MaxDelay + time.Minute)
	assert.Equal(t, usual, f.reach())
	assert.Empty(t, f.lost)
}

// One job may reach a server through several agents that no label tells apart.
func TestASteadyDelayIsNotForgottenWithALongerOne(t *testing.T) {
	series := manyMetrics(2)
	series[1].Late = 3 * time.Minute
	f := follow(t, series...)
	f.run(5 * time.Minute) // by when a search has found it, with a backlog
	f.requireAllStored()
	for range 3 * (promql.MaxDelay + time.Minute) / promqltest.Step {
		f.pollAfter(promqltest.Step / 3) // so most polls bring nothing
		f.requireAllStored()
	}
	assert.InDelta(t, 3*time.Minute, f.Delay, float64(promqltest.Step))
}

func TestANewSourceIsFoundThoughItIsLate(t *testing.T) {
	f, late := follow(t, promqltest.CPU("eu")), promqltest.CPU("us")
	late.Late = 4 * time.Minute
	f.server.Change(func() { f.server.Series = append(f.server.Series, late) })
	f.run(6 * time.Minute)
	assert.Contains(t, f.seen["us "+late.Name], f.server.Now.Add(-late.Late))
}

func TestAJobThatEndsIsGivenUp(t *testing.T) {
	ended := promqltest.CPU("batch")
	ended.Until = noon
	f := follow(t, promqltest.CPU("shop"), ended)
	f.run(promql.MaxDelay)
	assert.Equal(t, []string{"batch"}, f.lost)
	assert.Equal(t, promql.Overlap+promqltest.Step, f.reach())
}

func TestAJobWithNothingButUpIsNotWaitedFor(t *testing.T) {
	ended, slow := promqltest.Series{Name: "up", Job: "probes", Until: noon}, promqltest.Series{Name: "up", Job: "far", Late: 5 * time.Minute}
	f := follow(t, promqltest.CPU("shop"), ended, slow)
	assert.Equal(t, promql.Overlap+promqltest.Step, f.reach())
	f.run(promql.MaxDelay)
	assert.Empty(t, f.lost)
}

func TestAJobThatIsDownIsNotLate(t *testing.T) {
	down := promqltest.CPU("shop")
	down.Until = noon
	f := follow(t, down, promqltest.Series{Name: "up", Job: "shop"}, promqltest.CPU("other"))
	assert.Equal(t, promql.Overlap+promqltest.Step, f.reach())
}

func TestAScrapeThatIsStoredInPiecesIsPassedOnWhole(t *testing.T) {
	f := follow(t, manyMetrics(2)...)
	first, second := "shop "+f.server.Series[0].Name, "shop "+f.server.Series[1].Name
	f.delay(1, time.Second)
	for range 5 {
		f.run(promqltest.Step)
		require.Equal(t, f.seen[first], f.seen[second])
		require.Contains(t, f.seen[first], f.server.Now.Add(-promqltest.Step))
	}

	f.server.Change(func() { f.server.Series[1].Until = f.server.Now })
	f.run(2 * promqltest.Step)
	f.requireAll(t, f.server.Series[0], start, f.server.Now) // a series that has ended holds up one poll only
}
