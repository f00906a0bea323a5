package signals

import (
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
)

const longestWindow = 20

// window holds an entity's latest readings of the signals that are summarized, newest first.
type window [][Count - Requests]float32

// push adds a sample's readings, and keeps so many.
func (w *window) push(readings *[Count]float64, keep int) {
	if len(*w) < keep {
		*w = append(*w, [Count - Requests]float32{})
	}
	*w = (*w)[:min(len(*w), keep)]
	copy((*w)[1:], *w)
	for i, x := range readings[Requests:] {
		(*w)[0][i] = float32(x)
	}
}

// summary is a way to reduce several readings to a single number.
type summary uint8

const (
	latest summary = iota
	mean
	// floor is what never went away.
	floor
	// sustained is what two thirds of the readings reached, which passes over a
	// burst of compilation or one long collection.
	sustained
)

// summarize applies f to those of a signal's last n readings that are present,
// newest first. The result is absent unless most of them are.
func (w window) summarize(s Signal, n int, f summary) float32 {
	var scratch [longestWindow]float32
	values := scratch[:0]
	for i := range min(n, len(w)) {
		if x := w[i][s-Requests]; !nan.Is(x) {
			values = append(values, x)
		}
	}
	if 2*len(values) <= n {
		return nan.Value()
	}
	return f.of(values)
}

// of may reorder the readings, of which there is at least one.
func (f summary) of(x []float32) (result float32) {
	switch f {
	case floor:
		result = slices.Min(x)
	case sustained:
		slices.Sort(x)
		result = x[(len(x)-1)/3]
	default:
		for _, v := range x {
			result += v / float32(len(x))
		}
	}
	return result
}
