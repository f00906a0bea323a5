package scorecard

import (
	"maps"
	"math"
	"slices"
)

// A ranking counts samples by their score, so that those of any number of
// workloads can be pooled. Scores within about 0.1% of each other tie.
type ranking struct{ buckets map[float32]*bucket }

type bucket struct {
	healthy, faulty float64 // samples
	faults          float64 // the faulty ones again, with each fault's adding up to 1
}

// tieBits are the bits of a score's mantissa that are dropped.
const tieBits = 1<<13 - 1

func (r *ranking) at(score float32) *bucket {
	if score = math.Float32frombits(math.Float32bits(score) &^ tieBits); math.IsNaN(float64(score)) {
		score = 0
	}
	b := r.buckets[score]
	if b == nil {
		if r.buckets == nil {
			r.buckets = map[float32]*bucket{}
		}
		b = &bucket{}
		r.buckets[score] = b
	}
	return b
}

func (r *ranking) add(other *ranking) {
	for score, from := range other.buckets {
		b := r.at(score)
		b.healthy, b.faulty, b.faults = b.healthy+from.healthy, b.faulty+from.faulty, b.faults+from.faults
	}
}

// averagePrecision returns the precision at each score, weighted by the recall
// gained there. A leak of weeks has most of the faulty samples, so it also
// returns the same with their weight shared equally among the faults.
func (r *ranking) averagePrecision() (bySample, byFault float64) {
	scores := slices.Sorted(maps.Keys(r.buckets))
	slices.Reverse(scores)
	var faulty, faults float64
	for _, score := range scores {
		faulty, faults = faulty+r.buckets[score].faulty, faults+r.buckets[score].faults
	}
	average := func(weight func(*bucket) float64) float64 {
		var sum, hits, healthy float64
		for _, score := range scores {
			b := r.buckets[score]
			if hits, healthy = hits+weight(b), healthy+b.healthy; hits > 0 {
				sum += weight(b) * hits / (hits + healthy)
			}
		}
		return sum / hits
	}
	return average(func(b *bucket) float64 { return b.faulty }), average(func(b *bucket) float64 { return b.faults * faulty / faults })
}
