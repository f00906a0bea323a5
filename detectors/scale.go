package detectors

import (
	"math"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
)

// Scale maps an input to the numbers that the algorithms work with.
type Scale struct {
	Centre, Spread float32 // scaled = (x - Centre) / Spread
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

// scaled is a series in the two forms that scoring needs.
type scaled struct {
	actual matrix.Dense // NaN where absent
	// shown is what the algorithms see. An absent value is shown as the centre.
	shown matrix.Dense
}

// set scales rows. bounds gives the range within which an input is shown.
func (z *scaled) set(p *Parts, rows matrix.Dense, bounds func(Scale) (low, high float32)) {
	p.Load.remove(&z.actual, rows, p.Inputs)
	z.shown.Resize(rows.Rows, rows.Cols)
	for j, s := range p.Scales {
		low, high := bounds(s)
		for at := j; at < len(rows.Data); at += rows.Cols {
			x := s.apply(z.actual.Data[at])
			z.actual.Data[at], z.shown.Data[at] = x, clamp(x, low, high)
			if nan.Is(x) {
				z.shown.Data[at] = 0
			}
		}
	}
}
