package replicas

import "math"

// Errors is the record of a workload's forecasts.
type Errors struct {
	// The running mean squared errors of the regressor and of "same as now".
	Model, Naive float32
	// Misses is how often demand passed the forecast by how much: a histogram
	// on a logarithmic scale, for each of the fadeTimes.
	Misses [len(fadeTimes)][missBins]float32
}

// One surprise widens the margin for about half an hour. Surprises that keep
// coming widen it for days.
var fadeTimes = [...]struct{ minutes, share float32 }{{30, 0.15}, {4 * hour, 0.3}, {2 * day, 0.55}}

const (
	missBins     = 128
	binsPerPower = 10 // of two
	smallestMiss = 1. / 128
)

// add records how far demand went above the regressor's forecast, above "same
// as now", and above whichever was used.
func (e *Errors) add(model, naive, used float32) {
	const span = 12 * hour
	e.Model += (model*model - e.Model) / span
	e.Naive += (naive*naive - e.Naive) / span

	bin := 0
	if used > smallestMiss {
		bin = min(int(binsPerPower*math.Log2(float64(used)/smallestMiss)), missBins-1)
	}
	for m, fadeTime := range fadeTimes {
		const trace = 1e-20 // keeps an unused bin from decaying into denormal numbers, which are slow
		misses, fade := &e.Misses[m], 1-1/fadeTime.minutes
		for b, share := range misses {
			misses[b] = share*fade + trace
		}
		misses[bin] += 1 / fadeTime.minutes
	}
}

// margin returns the miss that has been exceeded in only the given share of minutes.
func (e *Errors) margin(risk float32) float32 {
	for bin := missBins - 1; bin > 0; bin-- {
		for m := range fadeTimes {
			risk -= fadeTimes[m].share * e.Misses[m][bin]
		}
		if risk < 0 {
			return float32(smallestMiss * math.Exp2((float64(bin)+0.5)/binsPerPower))
		}
	}
	return 0
}
