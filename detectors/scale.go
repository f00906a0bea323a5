package detectors

import (
	"math"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Scale maps an input to the numbers that the detectors work with.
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

func absent(x float32) bool { return math.IsNaN(float64(x)) }

// fitScale measures one column. The papers map its range to 0..1. The default
// maps it to about ±3 around the mean: going by range rather than variance
// keeps a rare but healthy spike from drowning out every other input.
func fitScale(rows kernel.Matrix, column int, in Input, published bool) Scale {
	s := Scale{Low: math.MaxFloat32, High: -math.MaxFloat32}
	var sum, count float64
	for i := range rows.Rows {
		if x := rows.Row(i)[column]; !absent(x) {
			s.Low, s.High = min(s.Low, x), max(s.High, x)
			sum, count = sum+float64(x), count+1
		}
	}
	if count == 0 {
		return Scale{Spread: 1}
	}
	if published {
		s.Centre, s.Spread = s.Low, s.High-s.Low
	} else {
		s.Centre, s.Spread = float32(sum/count), max(s.High/6-s.Low/6, in.Slack/3)
	}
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
	actual kernel.Matrix // NaN where absent
	// shown is what the detectors see. An absent value is shown as the centre.
	// In the default form a value is also held inside the healthy range, or
	// the detectors would follow a slow leak out of it and expect more.
	shown kernel.Matrix
}

func (z *scaled) set(m *Model, rows kernel.Matrix) {
	m.Load.remove(&z.actual, rows, m.Inputs)
	z.shown.Resize(rows.Rows, rows.Cols)
	for j, s := range m.Scales {
		low, high := s.apply(s.Low), s.apply(s.High)
		if m.Published != nil {
			low, high = -farthest, farthest
		}
		for at := j; at < len(rows.Data); at += rows.Cols {
			x := s.apply(z.actual.Data[at])
			z.actual.Data[at], z.shown.Data[at] = x, clamp(x, low, high)
			if absent(x) {
				z.shown.Data[at] = 0
			}
		}
	}
}
