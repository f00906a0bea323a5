package signals_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

type reading map[sample.Feature]float64

// track feeds readings a second apart, each building on the one before except
// in its collections, and then lets the last one settle.
func track(readings ...reading) *signals.Tracker {
	s := sample.Sample{Entity: topology.Entity{Group: topology.Group{Kind: topology.JVM}}, Time: time.Unix(1e9, 0), Values: sample.NoValues()}
	t := signals.NewTracker(&s, 0)
	for _, r := range append(readings, make([]reading, 5)...) {
		for _, f := range []sample.Feature{sample.YoungGCRate, sample.FullGCRate, sample.MarkingRate, sample.CyclePauseRate} {
			s.Values[f] *= 0
		}
		for f, value := range r {
			s.Values[f] = value
		}
		s.Time = s.Time.Add(time.Second)
		t.Observe(&s)
	}
	return t
}

func TestTheLiveSetRestsOnCollectionsOfTheOldGeneration(t *testing.T) {
	const (
		old, after           = sample.OldUsed, sample.OldAfterGC
		young, full, marking = sample.YoungGCRate, sample.FullGCRate, sample.MarkingRate
	)
	unknown := math.NaN()
	for name, c := range map[string]struct {
		readings []reading
		want     float64
	}{
		"growth alone":                         {[]reading{{old: 10, young: 1, full: 0}, {old: 50, young: 1}, {old: 90, young: 1}}, unknown},
		"a full collection":                    {[]reading{{old: 90, full: 0}, {old: 30, full: 1}, {old: 80}}, 30},
		"one that frees nothing":               {[]reading{{old: 30, full: 1}, {old: 90}, {old: 90, full: 1}}, 90},
		"its figure, between two slow scrapes": {[]reading{{old: 90, after: 20, full: 0}, {old: 70, after: 35, full: 1}}, 35},
		"marking alone":                        {[]reading{{old: 90, young: 0, marking: 0}, {marking: 1}, {young: 1}}, unknown},
		"mixed collections after marking": {[]reading{
			{old: 90, young: 0, marking: 1}, {old: 92, young: 1}, {old: 60, young: 1}, {old: 40, young: 1}, {old: 42, young: 1}, {old: 44, young: 1},
		}, 40},
		"marking that finds no garbage": {[]reading{{old: 90, young: 0, marking: 1}, {old: 92, young: 1}, {old: 94, young: 1}}, 90},
		"marking after every collection": {[]reading{
			{old: 50, young: 1, marking: 0}, {marking: 0.5}, {marking: 0.5}, {old: 60, young: 1}, {marking: 0.5},
		}, 50},
		"a cycle known by its pauses": {
			append([]reading{{old: 90, full: 0, sample.CyclePauseRate: 2}, {old: 70, sample.CyclePauseRate: 3}}, make([]reading, 12)...), 70,
		},
		"a humongous object dying":  {[]reading{{old: 90, young: 0, marking: 0}, {old: 60, young: 1}, {young: 1}, {young: 1}}, unknown},
		"a large fall, unannounced": {[]reading{{old: 90, young: 0}, {old: 40, young: 1}, {young: 1}, {young: 1}}, 40},
		"a full old generation":     {[]reading{{old: 100, sample.OldLimit: 100, sample.EdenUsed: 20, sample.HeapUsed: 120, full: 1}}, 120},
	} {
		got := float64(track(c.readings...).Now[signals.LiveSet])
		assert.True(t, got == c.want || (math.IsNaN(got) && math.IsNaN(c.want)), "%s: got %v, want %v", name, got, c.want)
	}
}

func TestAllocationIsReadFromEden(t *testing.T) {
	var readings []reading
	for second := range 20 {
		allocated := 30 * second
		collections := allocated/100 - max(allocated-30, 0)/100
		readings = append(readings, reading{
			sample.EdenUsed: float64(allocated % 100), sample.EdenCommitted: 100, sample.YoungGCRate: float64(collections),
		})
	}
	// Fifteen seconds at 30 and the five idle ones that track adds.
	assert.InDelta(t, 22.5, track(readings...).Now[signals.Allocation], 1e-3)
}

func TestHeapPagesComingInAreNoNativeGrowth(t *testing.T) {
	const native = 300
	var readings []reading
	for heap := 100.0; heap <= 1000; heap += 50 {
		readings = append(readings, reading{
			sample.HeapUsed: heap, sample.HeapCommitted: 1000, sample.NonHeapUsed: 50, sample.MemoryResident: heap + 50 + native,
		})
	}
	assert.Zero(t, track(readings...).Now[signals.Native])
	assert.EqualValues(t, 200, track(append(readings, reading{sample.MemoryResident: 1050 + native + 200})...).Now[signals.Native])
}
