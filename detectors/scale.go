package detectors

import (
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
)

// Scale maps an input to the numbers that the algorithms work with.
type Scale struct {
	Centre, Spread float32 // scaled = (x - Centre) / Spread, where an Ensemble compresses x first
	Low, High      float32 // the healthy range, in the input's own unit
}

// farthest bounds a scaled value, so that squares of absurd input stay finite.
const farthest = 1e6

func (s Scale) apply(x float32) float32 { return clamp((x-s.Centre)/s.Spread, -farthest, farthest) }

// clamp passes NaN through.
func clamp(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// fitScale measures one column, and lets choose derive the mapping from that.
func fitScale(rows matrix.Dense, column int, choose func(low, mean, high float32) (centre, spread float32)) Scale {
	s := Scale{Low: math.MaxFloat32, High: -math.MaxFloat32}
	var sum, count float64
	for i := range rows.Rows {
		if x := rows.Row(i)[column]; !nan.Is(x) {
			s.Low, s.High = min(s.Low, x), max(s.High, x)
			sum, count = sum+float64(x), count+1
		}
	}
	if count == 0 {
		return Scale{Spread: 1}
	}
	s.Centre, s.Spread = choose(s.Low, float32(sum/count), s.High)
	if s.Spread == 0 {
		s.Spread = max(s.Centre, -s.Centre) / 10
	}
	if s.Spread == 0 {
		s.Spread = 1
	}
	return s
}

func orZero(x float32) float32 {
	if nan.Is(x) {
		return 0
	}
	return x
}

// deviation is the harmful part of the gap between two values.
func (h Harm) deviation(actual, expected float32) float32 {
	gap := actual - expected
	switch {
	case h == Harmless || nan.Is(gap):
		return 0
	case h == Change:
		return max(gap, -gap)
	default:
		return max(gap, 0) // its sign is a toss-up, so a branch would cost more
	}
}

// compress puts a value on a scale on which the rise that matters is the same at
// every level: like the value itself near zero, and like its logarithm far from it.
func (in *Input) compress(x float32) float32 {
	if in.Harm == Change || in.Slack == 0 || x <= 0 {
		return x
	}
	knee := in.Slack / RelativeSlack
	return knee * float32(math.Log(float64(1+x/knee)))
}

// expand undoes compress.
func (in *Input) expand(x float32) float32 {
	if in.Harm == Change || in.Slack == 0 || x <= 0 {
		return x
	}
	const largest = 60 // keeps the result finite
	knee := in.Slack / RelativeSlack
	return knee * float32(math.Exp(float64(min(x/knee, largest)))-1)
}
