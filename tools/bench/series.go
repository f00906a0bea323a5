package main

import (
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/matrix"
)

// series makes up metrics between 0 and 1: each is noise on top of a shared
// wave of load and a sawtooth of its own.
func series(rows, cols int) matrix.Dense {
	m, rng := matrix.New(rows, cols), rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		load := (1 + math.Sin(float64(i)/200)) / 2
		for j := range cols {
			period := 11 + 7*j
			m.Row(i)[j] = float32(0.5*load + 0.3*float64(i%period)/float64(period) + 0.2*rng.Float64())
		}
	}
	return m
}
