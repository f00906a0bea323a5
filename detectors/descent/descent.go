// Package descent is the training loop that the neural networks share:
// shuffled mini-batches and Adam.
package descent

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Schedule says how long and how fast to train.
type Schedule struct {
	Epochs int
	// MaxUpdates ends training early, so that its cost has a bound whatever
	// the amount of data. Zero means no bound.
	MaxUpdates int
	Batch      int
	Rate       float32
	Anneal     bool // let the rate fall to zero by the last update
}

// Minimize fits weights to the examples. For each batch, gradient must add the
// gradient of the batch's mean loss to dst, which starts as zeros.
func (s Schedule) Minimize(ctx context.Context, weights []float32, examples []int, rng *rand.Rand, gradient func(dst []float32, batch []int)) error {
	updates := s.Epochs * ((len(examples) + s.Batch - 1) / s.Batch)
	if s.MaxUpdates > 0 {
		updates = min(updates, s.MaxUpdates)
	}
	order := slices.Clone(examples)
	adam := kernel.NewAdam(len(weights))
	slope := make([]float32, len(weights))

	var rest []int // of this epoch
	for update := range updates {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(rest) == 0 {
			rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			rest = order
		}
		batch := rest[:min(s.Batch, len(rest))]
		rest = rest[len(batch):]

		rate := s.Rate
		if s.Anneal {
			rate *= 1 - float32(update)/float32(updates)
		}
		clear(slope)
		gradient(slope, batch)
		adam.Step(weights, slope, rate)
	}
	return nil
}
