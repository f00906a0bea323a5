package sim

import (
	"math"
	"math/rand/v2"
)

// Times are seconds since install, memory is in bytes and CPU is in cores.
const (
	minute = 60.0
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	never  = math.MaxFloat64

	mib = float64(1 << 20)
	gib = float64(1 << 30)
)

// The streams of a workload's randomness. They are apart so that, for example,
// other load leaves the workload and its faults as they were.
const (
	specStream = iota
	faultStream
	loadStream
	eventStream
	lifeStream
	streamCount
)

type dice struct{ *rand.Rand }

func newDice(seed uint64, workload, stream int) dice {
	// PCG's first numbers from neighbouring seeds are alike, and ChaCha's are not.
	var key [32]byte
	for i := range 8 {
		key[i], key[8+i] = byte(seed>>(8*i)), byte((workload*streamCount+stream)>>(8*i))
	}
	mixer := rand.NewChaCha8(key)
	return dice{rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// spread is between, on a logarithmic scale.
func (d dice) spread(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

// sometimes is between with probability p, and otherwise zero.
func (d dice) sometimes(p, low, high float64) float64 {
	if d.chance(p) {
		return d.between(low, high)
	}
	return 0
}

// jitter returns a positive factor around 1.
func (d dice) jitter(deviation float64) float64 { return max(0.1, 1+deviation*d.NormFloat64()) }

// count returns a whole number with a Poisson distribution, which is approximate for a large mean.
func (d dice) count(mean float64) float64 {
	switch {
	case mean <= 0:
		return 0
	case mean > 12:
		return max(0, math.Round(mean+math.Sqrt(mean)*d.NormFloat64()))
	}
	n := 0.0
	for p, floor := d.Float64(), math.Exp(-mean); p > floor; p *= d.Float64() {
		n++
	}
	return n
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A wander is noise that is slow to change: an Ornstein-Uhlenbeck process.
type wander float64

// next advances it by dt, and returns a factor around 1.
func (w *wander) next(d dice, dt, memory, deviation float64) float64 {
	keep := memory / (memory + dt)
	*w = wander(keep*float64(*w) + deviation*math.Sqrt(1-keep*keep)*d.NormFloat64())
	return max(0.2, 1+float64(*w))
}

// settled goes from 0 to 1 as age passes a few times tau.
func settled(age, tau float64) float64 {
	if age > 20*tau {
		return 1
	}
	return 1 - math.Exp(-age/tau)
}

func clamp(x, low, high float64) float64 { return max(low, min(x, high)) }
