package trend_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/trend"
)

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// officeLoad is all but idle at night and at the weekend.
func officeLoad(at time.Time) float32 {
	if day := at.Weekday(); day == time.Saturday || day == time.Sunday || at.Hour() < 8 || at.Hour() >= 18 {
		return 2
	}
	return 100
}

// leakPerRequest records a leak of one for each request, and a week's rhythm.
func leakPerRequest(from, to time.Time) (*trend.Series, *trend.Rhythm) {
	const step = 5 * time.Minute
	var s trend.Series
	var r trend.Rhythm
	for at := monday; at.Before(monday.AddDate(0, 0, 7)); at = at.Add(step) {
		r.Note(at, officeLoad(at), float32(step.Seconds()))
	}
	var work float32
	for at := from; !at.After(to); at = at.Add(step) {
		s.Add(trend.Point{At: float32(at.Sub(from).Seconds()), Work: work, Value: work})
		work += officeLoad(at) * float32(step.Seconds())
	}
	return &s, &r
}

func TestAClimbMayBeSteadyOnTheClockOfWorkAlone(t *testing.T) {
	s, _ := leakPerRequest(monday.Add(8*time.Hour), monday.Add(30*time.Hour)) // a day and a night
	rise := s.Latest().Value / 2
	from, ok := s.Climb(rise, 3600)
	require.True(t, ok)
	assert.True(t, s.IsStraight(from))

	for i := range s.Points {
		s.Points[i].Work = 0
	}
	_, ok = s.Climb(rise, 3600)
	assert.False(t, ok)
}

func TestAForecastFollowsTheRhythm(t *testing.T) {
	for name, c := range map[string]struct{ now, end time.Duration }{ // in hours since Monday began
		"within the day":    {2*24 + 10, 2*24 + 16},
		"through a night":   {2*24 + 16, 3*24 + 12},
		"made at night":     {3*24 + 2, 3*24 + 12},
		"through a weekend": {4*24 + 16, 7*24 + 12},
		"weeks ahead":       {4*24 + 16, 32*24 + 16},
	} {
		now := monday.Add(c.now * time.Hour)
		s, rhythm := leakPerRequest(monday, now)
		whole, _ := leakPerRequest(monday, monday.Add(c.end*time.Hour))
		seconds, ok := s.TimeTo(whole.Latest().Value, s.Points[0], s.Latest(), now, rhythm)
		require.True(t, ok, name)
		assert.InEpsilon(t, float64(c.end-c.now), seconds/3600, 0.05, name)
	}
}

func TestAForecastByTimeFollowsTheLatestPace(t *testing.T) {
	for name, c := range map[string]struct {
		course func(float64) float64
		want   float64
	}{
		"a line":     {func(t float64) float64 { return t }, 2000},
		"it sped up": {func(t float64) float64 { return max(t/10, 4*t-3000) }, 500},
	} {
		s := record(1001, c.course)
		seconds, ok := s.TimeTo(3000, s.Points[0], s.Latest(), monday, new(trend.Rhythm))
		require.True(t, ok, name)
		assert.InEpsilon(t, c.want, seconds, 0.1, name)
	}
}

func TestThereIsNoForecastWithoutARise(t *testing.T) {
	for name, s := range map[string]*trend.Series{
		"one reading": record(1, func(float64) float64 { return 100 }),
		"flat":        record(1000, func(float64) float64 { return 100 }),
		"falling":     record(1000, func(t float64) float64 { return 1000 - t }),
	} {
		_, ok := s.TimeTo(3000, s.Points[0], s.Latest(), monday, new(trend.Rhythm))
		assert.False(t, ok, name)
	}
}
