package replicas

import (
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/replicas/regress"
)

// outlook is what a regressor is told of the past. Nearly all of it is relative
// to recent demand, so what was learned at one level holds at another.
type outlook struct {
	recent       float32 // NaN after a gap, when there is nothing to go on
	last, before float32 // the two latest minutes
	inputs       [outlookInputs]float32
	// habit is the rise that came at this time on two of yesterday, the day
	// before and a week ago. An opening bell is too rare for a regressor to learn.
	habit float32
}

const outlookInputs = 12

// lookBack describes the minute that follows past, for a forecast of the
// highest demand in the minutes ahead of it.
func lookBack(past []float32, ahead int) outlook {
	n := len(past)
	recent, last, before := mean(span(past, n-5, n)), mean(span(past, n-1, n)), mean(span(past, n-2, n-1))
	// What demand did next one cycle ago, and how that time compares with this.
	rise := func(cycle int) float32 {
		return highest(span(past, n-cycle+1, n-cycle+1+ahead)) - mean(span(past, n-cycle-5, n-cycle+1))
	}
	level := func(cycle int) float32 { return mean(span(past, n-cycle-5, n-cycle+15)) - recent }
	o := outlook{recent: recent, last: last, before: before, inputs: [outlookInputs]float32{
		0, // present demand
		recent,
		last - recent,
		before - recent,
		mean(span(past, n-15, n)) - recent,
		mean(span(past, n-hour, n)) - recent,
		highest(span(past, n-30, n)) - recent,
		rise(hour), rise(day), rise(week), level(day), level(week),
	}}
	for i, v := range o.inputs {
		o.inputs[i] = orZero(v)
	}
	a, b, c := orZero(rise(day)), orZero(rise(2*day)), orZero(rise(week))
	o.habit = max(min(a, b), min(max(a, b), c))
	return o
}

func orZero(x float32) float32 {
	if !nan.Is(x) {
		return x
	}
	return 0
}

// climb is the least that demand has gained in each of the last two minutes,
// if it was rising before them too. Trees cannot foresee a steeper ramp than
// they have seen.
func (o *outlook) climb(present float32) float32 {
	if o.before > o.recent {
		return min(present-o.last, o.last-o.before)
	}
	return 0
}

// at completes the inputs with present demand.
func (o *outlook) at(present float32) []float32 {
	o.inputs[0] = present - o.recent
	return o.inputs[:]
}

// Examples turns each minute of recorded demand, from the given one on, into what
// was known then and how much higher demand went in the minutes ahead.
func Examples(demand []float32, from, ahead int) regress.Data {
	room := max(len(demand)-from, 0)
	d := regress.Data{X: matrix.Dense{Cols: outlookInputs, Data: make([]float32, 0, room*outlookInputs)}, Y: make([]float32, 0, room)}
	for i := from; i+ahead < len(demand); i++ {
		o := lookBack(demand[:i], ahead)
		if rise := highest(demand[i+1:i+1+ahead]) - demand[i]; !nan.Is(rise) && !nan.Is(o.recent) {
			d.X.Rows, d.X.Data, d.Y = d.X.Rows+1, append(d.X.Data, o.at(demand[i])...), append(d.Y, rise)
		}
	}
	return d
}
