package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/trace"
	"github.com/foreshock/foreshock/replicas"
)

func simulation(t *testing.T, load []float64, options Options) *Simulation {
	s, err := New(trace.Trace{Start: time.Unix(1e9, 0), Load: load}, options, replicas.DefaultSettings())
	require.NoError(t, err)
	return s
}

func TestTheHPAFollowsKubernetes(t *testing.T) {
	for name, c := range map[string]struct {
		ready, starting int
		cpu             float64
		want            int
	}{
		"usage over target":                {10, 0, 8, 16},
		"within the tolerance":             {20, 0, 10.8, 20},
		"starting pods count as idle":      {10, 6, 8, 16},
		"but never turn growth around":     {10, 20, 8, 30},
		"growth is at most a doubling":     {10, 0, 15, 20},
		"or four pods":                     {1, 0, 5, 5},
		"shrinking waits for five minutes": {10, 0, 1, 10},
	} {
		pods := c.ready + c.starting
		got, _ := (&hpa{target: 0.5}).scale(&cluster{desired: pods, pods: make([]int, pods), ready: c.ready, cpu: c.cpu})
		assert.Equal(t, c.want, got, name)
	}

	h, c := &hpa{target: 0.5}, &cluster{desired: 10, pods: make([]int, 10), ready: 10, cpu: 1}
	for ; c.desired == 10; c.now++ {
		c.desired, _ = h.scale(c)
	}
	assert.Equal(t, 2, c.desired)
	assert.Equal(t, 5*time.Minute, time.Duration(c.now)*tick)
}

func TestAStepInLoadGoesUnservedForOneStartUp(t *testing.T) {
	load := append(slices.Repeat([]float64{6}, 200), slices.Repeat([]float64{15}, 100)...)
	got := simulation(t, load, Options{Peak: 15, StartUp: 2 * time.Minute}).HPA(0.5)

	// 12 pods serve 12 of the 15 for the tick that shows it and two minutes more. Then 24 ask for 30.
	assert.InDelta(t, 3.0*9/(100*6+100*15), got.Unserved, 1e-9)
	assert.Equal(t, 2, got.Changes)
	assert.InDelta(t, (101*12+9*24+90*30)/4, got.PodMinutes, 8)
}

func TestRolloutsWithWarmUpMisleadTheHPAAlone(t *testing.T) {
	s := simulation(t, slices.Repeat([]float64{1}, 2400), Options{Peak: 14, StartUp: 2 * time.Minute, WarmUp: time.Minute, Rollout: 2 * time.Hour})
	ours, err := s.Foreshock(t.Context())
	require.NoError(t, err)
	assert.Zero(t, ours.Changes)
	assert.Zero(t, ours.Unserved)
	assert.Greater(t, ours.PodMinutes, 20*400.0, "a rollout runs extra pods")
	assert.Positive(t, s.HPA(0.7).Changes)
}

func TestForeshockServesMoreThanTheHPAAtTheSameCost(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var load []float64
	for minute := range 3 * 24 * 60 {
		usual := 40 + 30*math.Sin(2*math.Pi*float64(minute)/(24*60))
		load = append(load, slices.Repeat([]float64{max(0, usual+1.5*math.Sqrt(usual)*rng.NormFloat64())}, 4)...)
	}
	s := simulation(t, load, DefaultOptions())
	ours, err := s.Foreshock(t.Context())
	require.NoError(t, err)
	theirs := s.HPAAtCost(ours.PodMinutes)
	assert.InEpsilon(t, ours.PodMinutes, theirs.PodMinutes, 0.01)
	assert.Less(t, ours.Unserved, theirs.Unserved/2)
	assert.Less(t, ours.Changes, theirs.Changes)
}
