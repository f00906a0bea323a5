package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// second is what a JVM does in one second.
type second struct{ cores, served, refused, latency float64 }

var (
	calm  = second{cores: 0.1, served: 10, latency: 0.01}
	tardy = second{cores: 0.1, served: 10, latency: 1}
	start = time.Unix(1_800_000_000, 0)
)

// life referees a made-up JVM.
type life struct {
	*referee
	now totals
}

func newLife(scenario string, s *stalls) *life {
	r := run{service: service{CPULimit: 0.4}, scenario: scenario, onset: 3 * time.Minute, length: 10 * time.Minute}
	return &life{newReferee(r, start, s), totals{at: start}}
}

func (l *life) pass(seconds int, s second) {
	for ; seconds > 0 && !l.over(l.now.at); seconds-- {
		l.now.at = l.now.at.Add(time.Second)
		l.now.cpuSeconds += s.cores
		l.now.served += s.served
		l.now.refused += s.refused
		l.now.seconds += s.served * s.latency
		l.see(l.now)
		if l.due(l.now.at) {
			l.onset = l.now.at
		}
	}
}

func TestFailureEndsTheFirstBadWindow(t *testing.T) {
	for name, test := range map[string]struct {
		then  second
		after time.Duration // 0 is never
	}{
		"at the CPU limit":    {second{cores: 0.4, served: 10}, 10 * time.Second},
		"below the CPU limit": {second{cores: 0.37, served: 10}, 0},
		"slow":                {tardy, 3 * time.Second},
		"not slow enough":     {second{served: 10, latency: 0.24}, 0},
		"refusing all":        {second{refused: 10}, 3 * time.Second},
		"refusing few":        {second{served: 9, refused: 1}, 0},
		"idle":                {second{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLife("slowdown", &stalls{})
			l.pass(200, calm)
			l.pass(1000, test.then)
			assert.Equal(t, start.Add(3*time.Minute), l.onset)
			if test.after == 0 {
				assert.Zero(t, l.failure)
				assert.Equal(t, start.Add(10*time.Minute), l.now.at)
				return
			}
			assert.Equal(t, start.Add(200*time.Second+test.after), l.failure)
			assert.Equal(t, l.failure.Add(aftermath), l.now.at)
		})
	}
}

func TestOnlyAFaultThatHasBegunCanFail(t *testing.T) {
	early, harmless := newLife("leak", &stalls{}), newLife("surge", &stalls{})
	early.pass(170, tardy)
	harmless.pass(1000, tardy)
	assert.Zero(t, early.failure)
	assert.Zero(t, harmless.failure)
}

func TestAStalledMachineIsNoFailure(t *testing.T) {
	machine := &stalls{}
	faulty, healthy := newLife("leak", machine), newLife("surge", machine)
	both := func(seconds int, s second) {
		for range seconds {
			faulty.pass(1, s)
			healthy.pass(1, s)
		}
	}
	both(200, calm)
	both(5, tardy)
	both(60, calm)
	assert.Zero(t, faulty.failure)

	faulty.pass(60, tardy)
	assert.Equal(t, start.Add(268*time.Second), faulty.failure)
}
