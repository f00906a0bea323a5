package pipeline_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

func TestEachFaultIsNamedAndExplained(t *testing.T) {
	const course = time.Hour
	for _, c := range []struct {
		cause   verdict.Cause
		feature string
		knob    func(*fakejvm.JVM) *float64
		total   float64
	}{
		{verdict.HeapLeak, "live_set", func(j *fakejvm.JVM) *float64 { return &j.Live }, 500 * mib},
		{verdict.ClassLeak, "metaspace_used", func(j *fakejvm.JVM) *float64 { return &j.Metaspace }, 100 * mib},
		{verdict.NativeLeak, "direct_used", func(j *fakejvm.JVM) *float64 { return &j.Direct }, 500 * mib},
		{verdict.NativeLeak, "native_growth", func(j *fakejvm.JVM) *float64 { return &j.Native }, 800 * mib},
		{verdict.FileLeak, "open_files", func(j *fakejvm.JVM) *float64 { return &j.OpenFiles }, 2000},
		{verdict.Deadlock, "threads_blocked", func(j *fakejvm.JVM) *float64 { return &j.Blocked }, 30},
		{verdict.Slowdown, "cpu", func(j *fakejvm.JVM) *float64 { return &j.CPUPerRequest }, 0.006},
	} {
		t.Run(c.feature, func(t *testing.T) {
			w := newWorld(t, 15*time.Second)
			j := w.start("pod")
			j.MemoryLimit = 2048 * mib
			w.learn()

			results := w.run(course, w.grow(c.knob(j), c.total, course))
			assert.Equal(t, []verdict.Cause{c.cause}, results.causes())
			due := course / 2
			if c.cause == verdict.Slowdown { // it must then outlast a burst of work
				due += 20 * w.step
			}
			assert.Greater(t, len(results.warned()), int((course-due)/w.step), "warned within %v", due)
			last := results.last()
			require.NotEmpty(t, last.Features)
			assert.Equal(t, c.feature, last.Features[0].Name)
			assert.Greater(t, last.Features[0].Observed, 2*last.Features[0].Expected)
			for d, score := range last.Detectors {
				assert.Greater(t, score, float32(1), "detector %d", d)
			}
		})
	}
}

func TestASixHourFaultStaysFlaggedAndItsRecoveryIsNot(t *testing.T) {
	w := newWorld(t, time.Minute)
	j := w.start("pod")
	j.CPULimit = 4
	w.learn()

	j.ExtraCPU = 1
	w.run(10 * w.step)
	fault := w.run(6 * time.Hour)
	assert.Len(t, fault.warned(), len(fault))
	assert.Equal(t, []verdict.Cause{verdict.CPUSpin}, fault.causes())
	assert.InDelta(t, 0.31, fault.last().Features[0].Expected, 0.05, "what this load usually costs")

	j.ExtraCPU = 0
	w.run(window * w.step)
	recovered := w.run(3 * time.Hour)
	assert.Empty(t, recovered.causes())
	assert.Less(t, recovered.peak(), float32(1))

	// It passed by itself and hurt nobody, so its like is excused for as long as a job may take, and no longer.
	j.ExtraCPU = 1
	again := w.run(3*time.Hour + 30*time.Minute)
	assert.Empty(t, again.causes())
	assert.Greater(t, again.last().Score, float32(1), "the fault was not learned")
	assert.Equal(t, verdict.CPUSpin, w.run(time.Hour).last().Warning)
}

func TestANightlyJobWarnsOnceAndAWorseNightAgain(t *testing.T) {
	w := newWorld(t, 5*time.Minute)
	j := w.start("pod")
	j.CPULimit = 8
	w.run(2 * day)
	night := func(cores float64) []verdict.Cause {
		j.ExtraCPU = cores
		results := w.run(time.Hour)
		j.ExtraCPU = 0
		return append(results, w.run(23*time.Hour)...).causes()
	}
	assert.NotEmpty(t, night(1))
	for range 3 {
		assert.Empty(t, night(1))
	}
	assert.NotEmpty(t, night(5))
}

func TestHarmlessChangesWarnNobody(t *testing.T) {
	for name, c := range map[string]struct{ before, after func(*fakejvm.JVM) }{
		"constant":               {after: func(*fakejvm.JVM) {}},
		"ten times the load":     {func(j *fakejvm.JVM) { j.Load = 25 }, func(j *fakejvm.JVM) { j.Load = 250 }},
		"no load":                {after: func(j *fakejvm.JVM) { j.Load = 0 }},
		"one more percent":       {func(j *fakejvm.JVM) { j.Load, j.ExtraCPU = 0, -0.007 }, func(j *fakejvm.JVM) { j.ExtraCPU = 0.003 }},
		"less time in GC":        {after: func(j *fakejvm.JVM) { j.Promotion = 0.001 }},
		"one more thread":        {after: func(j *fakejvm.JVM) { j.Blocked = 1 }},
		"a pool that grows once": {after: func(j *fakejvm.JVM) { j.Threads += 150 }},
		"a cache that fills":     {after: func(j *fakejvm.JVM) { j.Live += 50 * mib }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 15*time.Second)
			j := w.start("pod")
			if c.before != nil {
				c.before(j)
			}
			w.learn()
			c.after(j)
			assert.Empty(t, w.run(time.Hour).causes())
		})
	}
}

func TestSessionsThatGrowWithANewPeakOfLoadAreNoLeak(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	j := w.start("pod")
	j.CPULimit = 4
	w.learn()
	const morning = 2 * time.Hour
	results := w.run(morning, w.grow(&j.Load, 300, morning), w.grow(&j.Live, 250*mib, morning), w.grow(&j.Threads, 60, morning))
	assert.Empty(t, results.causes())
}

func TestAHugeHeapCollectedOnceADayStaysQuiet(t *testing.T) {
	w := newWorld(t, 5*time.Minute)
	j := w.start("pod")
	j.Heap, j.Live, j.Promotion = 31*1024*mib, 6*1024*mib, 0.005
	results := w.run(4 * day)
	assert.Empty(t, results.causes())
	assert.Empty(t, results.where(func(r result.Entity) bool { return len(r.Forecasts) > 0 }))
	assert.Less(t, results.peak(), float32(1))
}

func TestALeakIsForecastBeforeThereIsAModel(t *testing.T) {
	w := newWorld(t, time.Second)
	j := w.start("pod")
	j.Promotion = 0.5
	const course = 8 * time.Minute
	results := w.run(course, w.grow(&j.Live, j.OldLimit()-j.Live, course))
	assert.Len(t, results.in(result.Learning), len(results))
	assert.Equal(t, []verdict.Cause{verdict.HeapLeak}, results.causes())
}

func TestALeakOverDaysOutrunsRetraining(t *testing.T) {
	w := newWorld(t, 5*time.Minute)
	j := w.start("pod")
	w.run(2 * day)
	const course = 6 * day
	results := w.run(course, w.grow(&j.Live, j.OldLimit()-j.Live, course))
	require.Equal(t, []verdict.Cause{verdict.HeapLeak}, results.causes())
	assert.Greater(t, len(results.warned()), len(results)/2, "with days to spare")

	seconds, ok := results[len(results)/2].Soonest()
	require.True(t, ok)
	assert.InEpsilon(t, (course / 2).Seconds(), seconds, 0.15, "until the old generation is full")
}

func TestPoolsOutgrowingTheContainerAreNoHeapLeak(t *testing.T) {
	for limit, want := range map[float64][]verdict.Cause{1000 * mib: {verdict.MemoryLimit}, 1300 * mib: nil} {
		t.Run("", func(t *testing.T) {
			w := newWorld(t, 15*time.Second)
			j := w.start("pod")
			j.MemoryLimit, j.Promotion = limit, 0.002
			results := w.run(3 * time.Hour)
			assert.Equal(t, want, results.causes())
		})
	}
}

func TestANewReleaseIsAdoptedButItsLeakIsCaught(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	old := w.start("old")
	w.learn()
	w.stop(old)

	j := w.start("new")
	j.CPUPerRequest, j.Live, j.Threads, j.Metaspace = 0.006, 380*mib, 90, 130*mib
	results := w.run(2 * time.Hour)
	assert.Empty(t, results.causes())
	assert.Greater(t, results.peak(), float32(1))
	assert.Less(t, results.last().Score, float32(1))

	assert.Equal(t, []verdict.Cause{verdict.HeapLeak}, w.run(time.Hour, w.grow(&j.Live, 300*mib, time.Hour)).causes())
}

func TestAJVMThatIsStillCompilingIsQuietButACrashLoopIsNot(t *testing.T) {
	w := newWorld(t, 15*time.Second)
	w.start("old")
	w.learn()

	j := w.start("new")
	j.ExtraCPU = 0.6
	assert.Empty(t, w.run(8*time.Minute, func() { j.ExtraCPU *= 0.95 }).causes())

	var results timeline
	for range 4 {
		j.Restart()
		results = append(results, w.run(time.Minute)...)
	}
	assert.Equal(t, []verdict.Cause{verdict.CrashLoop}, results.causes())
	assert.Equal(t, verdict.None, w.run(15*time.Minute).of("new").last().Warning)
}

func custom(at time.Time, values ...sample.CustomValue) []sample.Sample {
	group := topology.Group{Workload: topology.Workload{Name: "queue"}, Kind: topology.Custom}
	return []sample.Sample{{Entity: topology.Entity{Group: group, Name: "queue"}, Time: at, Values: sample.NoValues(), Custom: values}}
}

func TestADailyPeakStaysQuietAndAHigherOneDoesNot(t *testing.T) {
	w := newWorld(t, 5*time.Minute)
	peak := func(hour int) func() []sample.Sample {
		return func() []sample.Sample {
			depth := 100 + 3*math.Sin(float64(w.now.Unix()))
			if w.now.Hour() == hour {
				depth += 400
			}
			return custom(w.now, sample.CustomValue{Name: "constant", Value: 7}, sample.CustomValue{Name: "depth", Value: depth})
		}
	}
	w.others = peak(12)
	w.run(4 * day)
	assert.Empty(t, w.run(2*day).causes())

	w.others = func() []sample.Sample {
		return custom(w.now, sample.CustomValue{Name: "constant", Value: 7}, sample.CustomValue{Name: "depth", Value: 1500})
	}
	last := w.run(time.Hour).last()
	assert.Equal(t, verdict.Unknown, last.Warning)
	assert.Equal(t, "depth", last.Features[0].Name)
}
