package signals

import (
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/prefetch"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/trend"
	"github.com/foreshock/foreshock/topology"
)

// Tracker derives the signals of one process from its samples. A restart
// needs a new Tracker.
type Tracker struct {
	Pace   Pace
	Now    [Count]float32 // NaN where absent
	Limits Limits
	// GrossCPU is the CPU signal with nothing put down to compilation.
	GrossCPU float32

	warmUp     time.Duration
	started    time.Time // zero where unknown
	first      time.Time // the origin of the trends
	age        time.Duration
	elapsed    float32
	run        int // samples since the last gap
	liveSet    liveSet
	allocation allocation
	native     native
	codeCache  float64 // in the previous sample
	trends     [Memory + 1 - LiveSet]trend.Series
	ceiling    trend.Series // the old generation's use, until the live set is first read
	seeded     bool         // the live set's trend starts with a point of that
	liveSetDue int          // samples until a reading of the live set is recorded
	window     window
}

// NewTracker returns a tracker for the process that s came from. For the first
// warmUp of its life a JVM is compiling and filling its pools, which says
// nothing about its later self.
func NewTracker(s *sample.Sample, warmUp time.Duration) *Tracker {
	if s.Entity.Kind != topology.JVM && s.Entity.Kind != topology.Container {
		warmUp = 0
	}
	return &Tracker{warmUp: warmUp, started: s.Started, first: s.Time}
}

// summaries says how each signal's window is reduced.
var summaries = [Count]summary{
	Requests: mean, Allocation: mean, RequestTime: sustained, Compiling: mean, CPU: sustained, GCTime: sustained, Blocked: floor,
	LiveSet: floor, Threads: floor, Waiting: floor, Metaspace: floor, Direct: floor, OpenFiles: floor, Native: floor, Memory: floor,
}

// Observe takes in the next sample and updates Now. It reports whether the
// sample follows the previous one without a gap.
func (t *Tracker) Observe(s *sample.Sample) (follows bool) {
	seconds, gap := t.Pace.advance(s.Time)
	if gap {
		t.run, t.allocation, t.codeCache = 0, allocation{}, math.NaN()
		t.window.count = 0
	}
	t.run++
	t.readClock()

	for _, c := range cycles {
		sine, cosine := math.Sincos(2 * math.Pi * float64(s.Time.Unix()%c.period) / float64(c.period))
		t.Now[c.sine], t.Now[c.sine+1] = float32(sine), float32(cosine)
	}
	if s.Entity.Kind == topology.Custom {
		return !gap
	}

	collected := t.liveSet.observe(&s.Values, seconds)
	readings := t.readings(&s.Values, seconds)
	t.Limits = limitsOf(&s.Values, t.native.baseline)
	t.window.push(&readings)
	for signal := clockCount; signal < Count; signal++ {
		t.Now[signal] = t.smooth(signal, float32(readings[signal]))
	}
	t.GrossCPU = t.Now[CPU]
	t.Now[CPU] = max(0, t.GrossCPU-t.warmUpCPU(s.Entity.Kind))
	t.recordTrends(collected)
	return !gap
}

// readings returns each signal as this sample alone gives it.
func (t *Tracker) readings(v *sample.Values, seconds float64) [Count]float64 {
	r := [Count]float64{
		Requests:    v[sample.Requests],
		Allocation:  t.allocation.observe(v, seconds),
		RequestTime: v[sample.RequestTime],
		Compiling:   max(0, v[sample.CodeCacheUsed]-t.codeCache) / seconds / codePerCPUSecond,
		CPU:         v[sample.CPU],
		GCTime:      v[sample.GCTime],
		Blocked:     v.First(sample.ThreadsBlocked, sample.ThreadsDeadlocked),
		LiveSet:     math.NaN(),
		Threads:     v[sample.Threads],
		Waiting:     v[sample.ThreadsWaiting],
		Metaspace:   v[sample.MetaspaceUsed],
		Direct:      v[sample.DirectUsed],
		OpenFiles:   v[sample.OpenFiles],
		Native:      t.native.observe(v, t.WarmingUp()),
		Memory:      resident(v),
		OldUsed:     v.First(sample.OldUsed, sample.HeapUsed),
		CPUCapacity: v.First(sample.CPULimit, sample.CPUCount),
		OldLimit:    v.First(sample.OldLimit, sample.HeapLimit),
		MemoryLimit: v[sample.MemoryLimit],
	}
	t.codeCache = v[sample.CodeCacheUsed]
	if t.warmUp > 0 && t.Age() < 2*t.warmUp {
		r[Young] = 1
	}
	if !v.Has(sample.CPU) && v.Has(sample.CPUShare) {
		r[CPU], r[CPUCapacity] = v[sample.CPUShare], 1 // with no count of cores, all of them are the unit
	}
	if t.liveSet.known {
		r[LiveSet] = t.liveSet.bytes
	}
	if t.WarmingUp() {
		r[CPU], r[GCTime], r[Blocked] = math.NaN(), math.NaN(), math.NaN()
	}
	return r
}

// codePerCPUSecond is about twice what HotSpot's compilers produce, so that
// only CPU that is surely theirs is put down to them.
const codePerCPUSecond = 1 << 20

// warmUpCPU is the cores that a JVM may be spending on compilation. That goes
// on in fading bursts long after the warm-up proper.
func (t *Tracker) warmUpCPU(kind topology.Kind) (cores float32) {
	if kind != topology.JVM {
		return 0
	}
	const compilers, busyAtFirst = 2, 0.25
	if youth := float32(t.warmUp) / float32(t.Age()); t.warmUp > 0 {
		cores = compilers
		if t.Now[CPUCapacity] < cores {
			cores = t.Now[CPUCapacity]
		}
		cores *= busyAtFirst * youth * youth * youth
	}
	if t.Now[Compiling] > cores {
		return t.Now[Compiling]
	}
	return cores
}

func (t *Tracker) smooth(s Signal, reading float32) float32 {
	switch {
	case summaries[s] == latest:
		return reading
	case s.Accumulates():
		return t.window.summarize(s, t.stockWindow(), summaries[s])
	default:
		return t.window.summarize(s, t.Pace.Window(), summaries[s])
	}
}

// stockWindow is shorter than the usual window because stocks are calm, and a
// floor lags by its whole window.
func (t *Tracker) stockWindow() int { return max(t.Pace.Window()/4, 2) }

func (t *Tracker) recordTrends(collected bool) {
	// The live set is recorded once per reading, when that has passed through its window.
	if collected && t.liveSetDue == 0 {
		t.liveSetDue = t.stockWindow()
	}
	if t.liveSetDue == 1 {
		reading := trend.Point{At: t.Elapsed() - float32(t.liveSet.age), Value: t.Now[LiveSet]}
		t.seedLiveSetTrend(reading)
		t.record(LiveSet, reading)
	}
	t.liveSetDue = max(t.liveSetDue-1, 0)

	if t.run%max(t.Pace.Window()/4, 1) == 0 {
		for s := LiveSet + 1; s.Accumulates(); s++ {
			t.record(s, trend.Point{At: t.Elapsed(), Value: t.Now[s]})
		}
		if !t.liveSet.known && !nan.Is(t.Now[OldUsed]) && !t.WarmingUp() {
			t.ceiling.Add(trend.Point{At: t.Elapsed(), Value: t.Now[OldUsed]})
		}
	}
}

// seedLiveSetTrend gives the first reading of the live set a past: it was never
// more than the old generation held, so it has risen at least so fast.
func (t *Tracker) seedLiveSetTrend(reading trend.Point) {
	course := t.Trend(LiveSet)
	if t.seeded {
		course.Points = slices.Delete(course.Points, 0, 1) // two readings beat a bound
	}
	climb, ok := t.ceiling.Steepest(reading, t.shortestClimb())
	if t.seeded, t.ceiling = ok, (trend.Series{}); ok {
		course.Add(climb.From)
	}
}

// shortestClimb is in seconds. Anything shorter may be a single burst.
func (t *Tracker) shortestClimb() float32 {
	const windows = 1.5
	return windows * float32(t.Pace.Window()) * float32(t.Pace.Step().Seconds())
}

func (t *Tracker) record(s Signal, p trend.Point) {
	if !nan.Is(p.Value) && !t.WarmingUp() {
		t.Trend(s).Add(p)
	}
}

// Ready reports whether enough samples have followed each other for Now to be complete.
func (t *Tracker) Ready() bool { return 2*t.run > t.Pace.Window() }

func (t *Tracker) readClock() {
	t.age, t.elapsed = math.MaxInt64, float32(t.Pace.last.Sub(t.first).Seconds())
	if !t.started.IsZero() {
		t.age = t.Pace.last.Sub(t.started)
	}
}

// Elapsed is the seconds from the first sample to the latest, the clock of climbs.
func (t *Tracker) Elapsed() float32 { return t.elapsed }

// Age is how long the process has run. One whose start is unknown counts as old.
func (t *Tracker) Age() time.Duration { return t.age }

// Lived is how long the process is known to have run.
func (t *Tracker) Lived() time.Duration {
	if t.started.IsZero() {
		return t.Pace.last.Sub(t.first)
	}
	return t.Age()
}

// WarmingUp reports whether the process is too young for its activity to be typical.
func (t *Tracker) WarmingUp() bool { return t.warmUp > 0 && t.Age() < t.warmUp }

// Climb returns the steady rise, of at least the given size, that an
// accumulating signal is on.
func (t *Tracker) Climb(s Signal, rise float32) (trend.Climb, bool) {
	c, ok := t.Trend(s).Climb(rise, t.shortestClimb())
	// Readings of the live set can stop coming.
	return c, ok && t.Elapsed()-c.To.At <= c.Span()
}

// Trend returns the recorded course of an accumulating signal.
func (t *Tracker) Trend(s Signal) *trend.Series { return &t.trends[s-LiveSet] }

// Prefetch asks for the trends, which the next sample will add to.
func (t *Tracker) Prefetch() {
	for i := range t.trends {
		prefetch.Slice(t.trends[i].Points)
	}
}

// AwaitsCollection reports whether there is a heap whose live set has yet to be read.
func (t *Tracker) AwaitsCollection() bool { return !t.liveSet.known && !nan.Is(t.Now[OldUsed]) }
