package features_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
)

func TestBadValuesAreAbsentAndCounted(t *testing.T) {
	stale, delta := heap(0), heap(3)
	stale.stale, delta.delta = true, true
	for reason, bad := range map[features.Reason]reading{
		features.NonFinite:       heap(math.Inf(1)),
		features.NoRecordedValue: stale,
		features.Undefined:       heap(-1),
		features.Unsupported:     delta,
	} {
		t.Run(reason.String(), func(t *testing.T) {
			eden := pool("used", "G1 Eden Space", 1)
			f := newFeed(t)
			f.one(jvm(0, heap(5), cpu(0), eden))
			requireValues(t, values{sample.HeapUsed: absent, sample.EdenUsed: 1}, f.one(jvm(1, bad, cpu(1), eden)))
			requireValues(t, values{sample.HeapUsed: 6}, f.one(jvm(2, heap(5), cpu(2), eden)))
			assert.EqualValues(t, 1, f.Stats().Skipped[reason])
			assert.EqualValues(t, 8, f.Stats().Accepted)
		})
	}
}

func TestZeroIsNoLimit(t *testing.T) {
	got := newFeed(t).one(jvm(0, heap(5), pool("limit", "G1 Old Gen", 0), pool("used_after_last_gc", "G1 Old Gen", 0), gauge("k8s.container.memory_limit", 0)))
	requireValues(t, values{sample.HeapLimit: absent, sample.OldAfterGC: absent, sample.MemoryLimit: absent}, got)
}

func TestFailedScrapeMakesNoSampleAndNoSpike(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, cpu(100), gc("Copy", 50, 1000)))
	markers := jvm(10, cpu(0), gc("Copy", 0, 0))
	markers[0].stale, markers[1].stale = true, true
	require.Empty(t, f.add(markers))
	requireValues(t, values{sample.CPU: 0.5, sample.YoungGCRate: 1}, f.one(jvm(20, cpu(110), gc("Copy", 51, 1020))))
}

func TestDuplicateAndLatePoints(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, cpu(0)))
	f.one(jvm(20, cpu(10)))
	require.Empty(t, f.add(jvm(20, cpu(10))))
	require.Empty(t, f.add(jvm(10, cpu(5))))
	requireValues(t, values{sample.CPU: 0.5}, f.one(jvm(30, cpu(15))))
	assert.EqualValues(t, 1, f.Stats().Skipped[features.Duplicate])
	assert.EqualValues(t, 1, f.Stats().Skipped[features.Late])
}

func TestRestart(t *testing.T) {
	for name, test := range map[string]struct {
		start   func(began time.Time) time.Time
		extra   func(began, now time.Time) reading
		cpu     float64 // of the new process when it is first seen
		was, is time.Time
	}{
		"start timestamp":                   {start: func(t time.Time) time.Time { return t }, cpu: 4, was: booted, is: at(14)},
		"start timestamp, and no fall":      {start: func(t time.Time) time.Time { return t }, cpu: 400, was: booted, is: at(14)},
		"only a falling counter":            {cpu: 4, is: at(20)},
		"uptime":                            {extra: func(began, now time.Time) reading { return gauge("process.uptime", now.Sub(began).Seconds()) }, cpu: 4, was: booted, is: at(14)},
		"process_start_time_seconds metric": {extra: func(began, _ time.Time) reading { return gauge("process.start_time_seconds", float64(began.Unix())) }, cpu: 4, was: booted, is: at(14)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeed(t)
			send := func(began time.Time, seconds float64, readings ...reading) sample.Sample {
				var start time.Time
				if test.start != nil {
					start = test.start(began)
				}
				if test.extra != nil {
					readings = append(readings, test.extra(began, at(seconds)))
				}
				return f.one(measured(shop, start, at(seconds), readings...))
			}
			send(booted, 0, cpu(100), gc("MarkSweepCompact", 9, 9))
			assert.Equal(t, test.was, send(booted, 10, cpu(105), gc("MarkSweepCompact", 9, 9)).Started)

			got := send(at(14), 20, cpu(test.cpu), heap(1))
			assert.Equal(t, test.is, got.Started)
			requireValues(t, values{sample.CPU: absent}, got)

			got = send(at(14), 30, cpu(test.cpu+2), heap(1), gc("MarkSweepCompact", 1, 1))
			assert.Equal(t, test.is, got.Started, "the new process's first collection is no second restart")
			requireValues(t, values{sample.CPU: 0.2, sample.FullGCRate: 0.1}, got)
		})
	}
}

func TestResetOfOneRouteIsNoRestart(t *testing.T) {
	f := newFeed(t)
	f.one(measured(shop, offline, at(0), cpu(1), timer("http.server.request.duration", 50, 500)))
	got := f.one(measured(shop, offline, at(10), cpu(2), timer("http.server.request.duration", 1, 10)))
	assert.Zero(t, got.Started)
	requireValues(t, values{sample.CPU: 0.1, sample.Requests: absent}, got)
	assert.EqualValues(t, 1, f.Stats().Skipped[features.Reset])
}

func TestJoiningMidwayMakesNoSpike(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, heap(1)))
	requireValues(t, values{sample.CPU: absent, sample.YoungGCRate: absent}, f.one(jvm(10, heap(1), cpu(900), gc("Copy", 90, 9000))))
}

func TestSplitSampleLeavesWithItsLastPart(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, heap(1), cpu(0), threads("runnable", 1)))
	require.Empty(t, f.add(jvm(10, cpu(5))))
	require.Empty(t, f.add(jvm(10, heap(2))))
	requireValues(t, values{sample.CPU: 0.5, sample.HeapUsed: 2, sample.Threads: 3}, f.one(jvm(10, threads("runnable", 3))))
}

func TestCollectionThatMissesItsSampleCountsInTheNext(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, gc("Copy", 0, 1)))
	f.one(jvm(10, gc("Copy", 0, 1)))
	require.Empty(t, f.add(jvm(10, gc("MarkSweepCompact", 1, 1))))
	requireValues(t, values{sample.FullGCRate: 0.05}, f.one(jvm(20, gc("Copy", 0, 1), gc("MarkSweepCompact", 1, 1))))
}

func TestOverdueSampleLeavesWithoutPartialTotals(t *testing.T) {
	eden := pool("used", "G1 Eden Space", 1)
	x := features.NewExtractor(config.Input{})
	x.Add(request(jvm(0, heap(5), eden)), at(0))
	require.Empty(t, x.Add(request(jvm(10, eden)), at(10)).Samples)
	require.Empty(t, x.Tick(at(14)).Samples)

	samples := x.Tick(at(15)).Samples
	require.Len(t, samples, 1)
	requireValues(t, values{sample.EdenUsed: 1, sample.HeapUsed: absent}, samples[0])
	assert.Len(t, x.Add(request(jvm(20, eden)), at(20)).Samples, 1, "a series that has gone is not waited for again")
}

func TestClocks(t *testing.T) {
	x := features.NewExtractor(config.Input{})
	require.Empty(t, x.Add(request(jvm(86400, heap(1))), at(0)).Samples)
	assert.EqualValues(t, 1, x.Stats().Skipped[features.Future])
	assert.Len(t, x.Add(request(jvm(1, heap(1))), at(1)).Samples, 1, "the wrong clock left nothing behind")

	untimed := x.Add(request(measured(shop, offline, offline, heap(1))), at(2)).Samples
	require.Len(t, untimed, 1)
	assert.Equal(t, at(2), untimed[0].Time)
}

func TestStepMayChange(t *testing.T) {
	f := newFeed(t)
	f.one(jvm(0, cpu(0), heap(1)))
	now := 0.0
	for _, step := range []float64{300, 300, 0.1, 0.1, 60, 1, 1, 290, 1, 15} {
		now += step
		got := f.one(jvm(now, cpu(now/4), heap(1)))
		assert.InDelta(t, 0.25, got.Values[sample.CPU], 1e-6, "after a step of %v s", step)
	}
}

func instance(n int, seconds float64) []reading {
	return measured(fmt.Sprintf("service.name=shop,service.instance.id=%d", n), booted, at(seconds), heap(1))
}

func TestSilentEntitiesAreForgotten(t *testing.T) {
	live, replay := newFeed(t), newFeed(t)
	for minute := range 100 { // each JVM lives for two samples
		now := float64(60 * minute)
		live.Add(request(instance(minute, now), instance(minute+1, now)), at(now))
		live.Tick(at(now))
		replay.add(instance(minute, now), instance(minute+1, now))
	}
	assert.Equal(t, 7, live.Stats().Entities)
	assert.Equal(t, 7, replay.Stats().Entities)
	live.Tick(at(1e5))
	assert.Zero(t, live.Stats().Entities)
}

func TestSilentSourcesGiveWayAtTheLimit(t *testing.T) {
	x := features.NewExtractor(config.Input{MaxSources: 2})
	assert.Len(t, x.Add(request(instance(1, 0), instance(2, 0), instance(3, 0)), at(0)).Samples, 2)
	assert.EqualValues(t, 1, x.Stats().Skipped[features.OverLimit])
	x.Add(request(instance(1, 70)), at(70))
	x.Tick(at(70))
	assert.Len(t, x.Add(request(instance(1, 80), instance(3, 80)), at(80)).Samples, 2)
}

func TestConfigValidation(t *testing.T) {
	require.NoError(t, config.Input{}.Validate())
	require.ErrorContains(t, config.Input{MaxSources: -1}.Validate(), "max_sources is -1")
}
