package replicas_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/replicas"
)

const day = 24 * time.Hour

var unknown = math.NaN()

type observation = replicas.Observation

// spread shares out cores evenly over n replicas with a request of one core and a limit of two.
func spread(cores float64, n int) observation {
	return observation{
		Replicas: slices.Repeat([]replicas.Replica{{CPU: cores / float64(n), Load: unknown, Memory: unknown}}, n),
		Request:  1, Limit: 2, Backlog: unknown, Desired: n, Ready: -1,
	}
}

// serving is spread, with 100 requests a second for each core.
func serving(cores float64, n int) observation {
	o := spread(cores, n)
	for i := range o.Replicas {
		o.Replicas[i].Load = 100 * o.Replicas[i].CPU
	}
	return o
}

type scenario struct {
	t        *testing.T
	advisor  replicas.Advisor
	settings replicas.Settings
	now      time.Time
	step     time.Duration
}

func newScenario(t *testing.T) *scenario {
	return &scenario{t: t, settings: replicas.DefaultSettings(), now: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), step: 15 * time.Second}
}

// play shows the advisor what next returns, once a step, and teaches it when it is due.
func (s *scenario) play(d time.Duration, next func() observation) (all story) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(s.step)
		o := next()
		o.Time, o.Step = s.now, s.step
		all = append(all, s.advisor.Advise(&s.settings, &o))
		if s.advisor.Due(&s.settings, 0) {
			m, err := s.advisor.BeginTraining(&s.settings).Fit(s.t.Context())
			require.NoError(s.t, err)
			s.advisor.Install(m)
		}
	}
	return all
}

func (s *scenario) hold(d time.Duration, o observation) story {
	return s.play(d, func() observation { return o })
}

type story []replicas.Advice

func (s story) last() replicas.Advice { return s[len(s)-1] }

// counts lists the counts in the order in which they were advised.
func (s story) counts() (counts []int) {
	for _, a := range s {
		counts = append(counts, a.Recommended)
	}
	return slices.Compact(counts)
}
