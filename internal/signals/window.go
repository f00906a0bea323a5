package signals

import "slices"

const longestWindow = 20

// window holds an entity's latest readings of one signal.
type window struct {
	readings [longestWindow]float32 // newest first
	count    int
}

func (w *window) push(x float32) {
	copy(w.readings[1:], w.readings[:])
	w.readings[0], w.count = x, min(w.count+1, longestWindow)
}

// summary reduces several readings, at least one, to a single number. It may
// reorder them.
type summary func([]float32) float32

// summarize applies f to those of the last n readings that are present. The
// result is absent unless most of them are.
func (w *window) summarize(n int, scratch *[longestWindow]float32, f summary) float32 {
	values := scratch[:0]
	for _, x := range w.readings[:min(n, w.count)] {
		if present(x) {
			values = append(values, x)
		}
	}
	if 2*len(values) <= n {
		return absent
	}
	return f(values)
}

func mean(x []float32) (m float32) {
	for _, v := range x {
		m += v / float32(len(x))
	}
	return m
}

// floor is what never went away.
func floor(x []float32) float32 { return slices.Min(x) }

// sustained is what two thirds of the readings reached, which passes over a
// burst of compilation or one long collection.
func sustained(x []float32) float32 {
	slices.Sort(x)
	return x[(len(x)-1)/3]
}
