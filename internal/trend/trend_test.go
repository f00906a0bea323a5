package trend_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/trend"
)

func record(points int, f func(t float64) float64) *trend.Series {
	var h trend.Series
	for i := range points {
		h.Add(trend.Point{At: float32(i), Value: float32(f(float64(i)))})
	}
	return &h
}

func TestAClimbIsFoundAtAnyScaleAfterAnyCalm(t *testing.T) {
	const end = 50_000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, length := range []float64{30, 300, 3000, 30_000} {
		h := record(end, func(t float64) float64 { return 500 + 100*max(0, t-end+length)/length + rng.NormFloat64() })
		from, ok := h.Climb(50, 10)
		require.True(t, ok, "length %v", length)
		assert.InEpsilon(t, length, h.Latest().At-from.At, 0.35, "length %v", length)
		assert.LessOrEqual(t, len(h.Points), 40)
	}
}

func TestOtherShapesAreNoClimb(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"flat":         func(float64) float64 { return 100 },
		"falling":      func(t float64) float64 { return -t },
		"too small":    func(t float64) float64 { return t / 100 },
		"an old step":  func(t float64) float64 { return 100 * math.Floor(t/600) },
		"a new step":   func(t float64) float64 { return 100 * math.Floor(t/995) },
		"levelling":    func(t float64) float64 { return 200 * (1 - math.Exp(-t/200)) },
		"a past climb": func(t float64) float64 { return min(t, 600) },
		"sawtooth":     func(t float64) float64 { return 10 * math.Mod(t, 10) },
	} {
		_, ok := record(1000, f).Climb(50, 30)
		assert.False(t, ok, name)
	}
}
