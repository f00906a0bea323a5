package replicas

import (
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/nan"
)

// A forecaster works on the square root of demand. The noise of independent
// requests grows as that does, so one margin serves both night and day.
func root(demand float64) float32 { return float32(math.Sqrt(demand)) }
func square(root float32) float64 { return float64(max(root, 0)) * float64(max(root, 0)) }

// The same risk at all times serves the most load for a given cost. The gap
// between the two keeps the count still.
const (
	riskToGrow   = 0.01
	riskToShrink = 0.004
)

// forecast is the highest demand until a new replica could be useful.
type forecast struct {
	expected      float64
	high, highest float64 // exceeded with riskToGrow and with riskToShrink
	learned       bool    // it is a regressor's, and not "same as now"
}

// forecaster predicts demand, and keeps the score of its predictions.
type forecaster struct {
	errors Errors
	latest *guess  // of the minute under way, if any
	open   []guess // one a minute, until its outcome is known

	// Renewed each minute.
	outlook       outlook
	seasoned      bool // there is enough recorded demand for a margin
	high, highest float32
	record        float32 // of the last day
}

type guess struct {
	minute             int64
	model, naive, used float32
	outcome            float32 // so far
}

// ahead is how many minutes a forecast covers: a start-up, and the rest of the present one.
func (s *Settings) ahead() int { return int((s.StartUp+time.Minute-1)/time.Minute) + 1 }

// turn settles the guesses that are due, after a minute has been added to h.
func (f *forecaster) turn(h *Minutes, ahead int) {
	f.latest = nil
	for len(f.open) > 0 && f.open[0].minute+int64(ahead) < h.End {
		if g := f.open[0]; !nan.Is(g.outcome) {
			f.errors.add(g.outcome-g.model, g.outcome-g.naive, g.outcome-g.used)
		}
		f.open = f.open[:copy(f.open, f.open[1:])]
	}
	f.outlook = lookBack(h.Values, ahead)
	f.high, f.highest = f.errors.margin(riskToGrow), f.errors.margin(riskToShrink)
	if !f.seasoned || h.End%hour == 0 {
		f.seasoned, f.record = countKnown(h.Values) >= hour, highest(h.last(day))
	}
}

// witness tells the guesses of earlier minutes what demand has come.
func (f *forecaster) witness(demand float64) {
	present := root(demand)
	for i := range f.open {
		if g := &f.open[i]; g != f.latest && !(g.outcome >= present) {
			g.outcome = present
		}
	}
	if !(f.record >= present) {
		f.record = present
	}
}

// predict uses the model, which may be nil, only while that beats "same as now".
func (f *forecaster) predict(m *Model, minute int64, demand float64) forecast {
	present := root(demand)
	g := guess{minute: minute, model: present, naive: present, used: present, outcome: nan.Value()}
	out := forecast{expected: demand}
	if m != nil && !nan.Is(f.outlook.recent) {
		g.model += m.predict(f.outlook.at(present))
		if f.errors.Model < f.errors.Naive {
			g.used, out = g.model, forecast{expected: square(g.model), learned: true}
		}
	}
	if o := &f.outlook; o.habit > f.high && o.recent+o.habit > g.used {
		g.used = o.recent + o.habit
	}
	if f.latest == nil {
		f.open = append(f.open, g)
		f.latest = &f.open[len(f.open)-1]
	}
	*f.latest = g

	if f.seasoned {
		if climb := f.outlook.climb(present); climb > 0 {
			out.expected = max(out.expected, square(present+2*climb))
		}
		// A step up to a new record is no reason to expect another as large.
		ceiling := 1.5 * square(max(f.record, present))
		out.high, out.highest = min(square(g.used+f.high), ceiling), min(square(g.used+f.highest), ceiling)
	}
	return out
}
