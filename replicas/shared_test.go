package replicas_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/replicas"
)

// opening plays a load that triples from 09:00 to 17:00.
func (s *scenario) opening(d time.Duration, cores float64) story {
	return s.play(d, func() observation {
		now := cores
		if hour := s.now.Hour(); hour >= 9 && hour < 17 {
			now *= 3
		}
		return spread(now, int(now/0.7)+1)
	})
}

func TestASharedStateIsTakenUpInProportion(t *testing.T) {
	const whole = 20 // cores
	before := newScenario(t)
	before.step = time.Minute
	before.opening(3*day+12*time.Hour, whole)
	shared := before.advisor.State(&before.settings)
	shared.Shared = true

	for name, c := range map[string]struct {
		cores  float64
		absent time.Duration
	}{
		"all of it": {whole, time.Minute}, "half": {whole / 2, time.Minute}, "a tenth": {whole / 10, time.Minute},
		"all of it, after closing time": {whole, 7 * time.Hour}, "a tenth, after closing time": {whole / 10, 7 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.step, s.now = time.Minute, before.now.Add(c.absent)
			s.advisor.Restore(&s.settings, shared, s.now)
			first := s.opening(2*time.Minute, c.cores)
			assert.Same(t, shared, s.advisor.State(&s.settings), "nothing is lost to an early restart")
			first = append(first, s.opening(2*time.Minute, c.cores)...)
			assert.Equal(t, c.cores == whole, s.advisor.State(&s.settings).Model == shared.Model, "it has the regressor")

			untilOpening := before.now.Add(21*time.Hour - time.Minute).Sub(s.now)
			all := slices.Concat(first, s.opening(untilOpening, c.cores))
			peak := 3 * c.cores / 0.7
			assert.LessOrEqual(t, float64(slices.Max(all.counts())), 1.1*peak+1)
			assert.False(t, slices.ContainsFunc(all[:30], func(a replicas.Advice) bool { return a.Reason == replicas.AbnormalFall }))
			assert.Greater(t, float64(all.last().Recommended), 1.3*c.cores/0.7, "it expects the opening")
		})
	}
}
