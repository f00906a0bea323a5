package features_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/sample"
)

// recording returns the rounds of a JVM at a random step, with jitter. If
// eventful, series come and go and the process restarts once.
func recording(rng *rand.Rand, eventful bool) [][]reading {
	step := []float64{0.1, 1, 15, 300}[rng.IntN(4)]
	var rounds [][]reading
	var cpuTime, young, full float64
	started, now := booted, 0.0
	for i := range 30 {
		if eventful && i == 15 {
			started, cpuTime, young, full = at(now+step/2), 0, 1, 0
		}
		now += step * (0.9 + rng.Float64()/5)
		cpuTime += step * rng.Float64()
		if young += float64(rng.IntN(2)); i == 0 {
			young++
		}
		readings := []reading{
			cpu(cpuTime), heap(rng.Float64()), pool("used", "G1 Eden Space", rng.Float64()),
			threads("runnable", float64(1+rng.IntN(9))), threads("waiting", float64(1+rng.IntN(9))),
			gc("G1 Young Generation", young/100, uint64(young)),
		}
		if eventful && rng.IntN(5) == 0 {
			full++
			readings = append(readings, threads("blocked", 2))
		}
		if full > 0 {
			readings = append(readings, gc("G1 Old Generation", full/10, uint64(full)))
		}
		rounds = append(rounds, measured(shop, started, at(now), readings...))
	}
	return rounds
}

// asDeltas converts as an SDK would, leaving out timers in which nothing happened.
func asDeltas(rounds [][]reading) [][]reading {
	last := map[string]reading{}
	deltas := make([][]reading, len(rounds))
	for i, round := range rounds {
		for _, r := range round {
			if r.monotonic {
				before := last[r.name+r.attrs]
				last[r.name+r.attrs], r.delta = r, true
				if before.start.Equal(r.start) {
					r.value, r.count = r.value-before.value, r.count-before.count
				}
				if i > 0 && r.start.Before(rounds[i-1][0].time) {
					r.start = rounds[i-1][0].time
				}
				if r.name == "jvm.gc.duration" && r.count == 0 {
					continue
				}
			}
			deltas[i] = append(deltas[i], r)
		}
	}
	return deltas
}

func extract(t *testing.T, requests [][]reading) []sample.Sample {
	f := newFeed(t)
	var samples []sample.Sample
	for _, r := range requests {
		samples = append(samples, f.add(r)...)
	}
	return append(samples, f.Flush().Samples...)
}

func requireSameSamples(t *testing.T, want, got []sample.Sample) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, []time.Time{want[i].Time, want[i].Started}, []time.Time{got[i].Time, got[i].Started}, "sample %d", i)
		for f := range sample.FeatureCount {
			require.InDelta(t, want[i].Values[f], got[i].Values[f], 1e-6, "%s of sample %d", f, i)
		}
	}
}

func forSeeds(t *testing.T, property func(*testing.T, *rand.Rand)) {
	for seed := range uint64(40) {
		t.Run("", func(t *testing.T) { property(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func shuffled(rng *rand.Rand, readings []reading) []reading {
	readings = slices.Clone(readings)
	rng.Shuffle(len(readings), func(i, j int) { readings[i], readings[j] = readings[j], readings[i] })
	return readings
}

func TestDeltaAgreesWithCumulative(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		rounds := recording(rng, true)
		want := extract(t, rounds)
		require.Len(t, want, len(rounds))
		requireSameSamples(t, want, extract(t, asDeltas(rounds)))
	})
}

func TestSplittingShufflingAndResendingChangeNothing(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		rounds := recording(rng, false)
		var requests [][]reading
		for _, round := range rounds {
			for part := range slices.Chunk(shuffled(rng, round), 1+rng.IntN(5)) {
				requests = append(requests, part)
				if rng.IntN(4) == 0 {
					requests = append(requests, requests[rng.IntN(len(requests))])
				}
			}
		}
		// The first sample leaves with its first part: nothing says that more is to come.
		requireSameSamples(t, extract(t, rounds)[1:], extract(t, requests)[1:])
	})
}

func TestOrderWithinARequestChangesNothing(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		rounds := recording(rng, true)
		requireSameSamples(t, extract(t, rounds), extract(t, [][]reading{shuffled(rng, slices.Concat(rounds...))}))
	})
}
