package signals

import (
	"math"
	"time"

	"github.com/zeebo/xxh3"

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
	Now    Levels
	Limits Limits

	warmUp     time.Duration
	started    time.Time // zero where unknown
	first      time.Time // the origin of the trends
	age        time.Duration
	elapsed    float32
	run        int // samples since the last gap
	liveSet    liveSet
	allocation allocation
	native     native
	window     window

	load       Signal  // which measures its work
	work       float64 // the sum of that over time
	trends     [StockCount]trend.Series
	liveSetDue int // samples until a reading of the live set is recorded
}

// NewTracker returns a tracker for the process that s came from. For the first
// warmUp of its life a JVM is compiling and filling its pools, which says
// nothing about its later self.
func NewTracker(s *sample.Sample, warmUp time.Duration) *Tracker {
	if s.Entity.Kind != topology.JVM && s.Entity.Kind != topology.Container {
		warmUp = 0
	}
	return &Tracker{warmUp: warmUp, started: s.Started, first: s.Time, load: CPU}
}

// Observe takes in the next sample and updates Now. It reports whether the
// sample follows the previous one without a gap.
func (t *Tracker) Observe(s *sample.Sample) (follows bool) {
	seconds, gap := t.Pace.advance(s.Time)
	if gap {
		t.run, t.allocation, t.window = 0, allocation{}, t.window[:0]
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
	readings := t.readings(s, seconds)
	t.countWork(&readings, seconds)
	t.summarize(&readings)
	t.Limits = limitsOf(&s.Values, &t.Now)
	t.recordTrends(collected)
	return !gap
}

// readings returns each signal as this sample alone gives it, before any division.
func (t *Tracker) readings(s *sample.Sample, seconds float64) [Count]float64 {
	const oldAfter = time.Hour // even the compiler has settled by then
	v := &s.Values
	r := [Count]float64{
		Age:         min(t.age, oldAfter).Seconds(),
		Release:     float64(xxh3.HashString(s.Release) >> 40), // as much as a float32 holds
		OldUsed:     v.First(sample.OldUsed, sample.HeapUsed),
		CPUCapacity: v.First(sample.CPULimit, sample.CPUCount),
		OldLimit:    v.First(sample.OldLimit, sample.HeapLimit),
		MemoryLimit: v[sample.MemoryLimit],
		Requests:    v[sample.Requests],

		Allocation:  t.allocation.observe(v, seconds),
		CPU:         v[sample.CPU],
		GCTime:      v[sample.GCTime],
		Latency:     v[sample.RequestTime],
		CallLatency: v[sample.CallTime],
		ErrorShare:  v[sample.Errors],
		Blocked:     v.First(sample.ThreadsBlocked, sample.ThreadsDeadlocked),
		Workers:     v[sample.WorkersBusy],
		Backlog:     v[sample.ConsumerLag],

		LiveSet:     math.NaN(),
		Threads:     v[sample.Threads],
		Waiting:     v[sample.ThreadsWaiting],
		Metaspace:   v.First(sample.MetaspaceCommitted, sample.MetaspaceUsed), // small class loaders waste most of what they take
		Direct:      v[sample.DirectUsed],
		OpenFiles:   v[sample.OpenFiles],
		Connections: v[sample.ConnectionsUsed],
		Native:      t.native.observe(v, t.WarmingUp()),
		Memory:      resident(v),

		Served: v[sample.Requests],
		Calls:  v[sample.Calls],
	}
	if v.Has(sample.Messages) {
		r[Served] -= v[sample.Messages]
	}
	if !v.Has(sample.CPU) && v.Has(sample.CPUShare) {
		r[CPU], r[CPUCapacity] = v[sample.CPUShare], 1 // with no count of cores, all of them are the unit
	}
	if t.liveSet.known {
		r[LiveSet] = t.liveSet.bytes
	}
	for signal := CPU; signal < FirstStock && t.WarmingUp(); signal++ {
		r[signal] = math.NaN()
	}
	return r
}

// countWork moves the clock of work on, by the best measure of load that the process has had.
func (t *Tracker) countWork(r *[Count]float64, seconds float64) {
	for _, better := range [...]Signal{Requests, Allocation} {
		if r[better] > 0 && better < t.load {
			if t.load == Allocation { // a count of bytes would drown one of requests
				t.work = 0
				for i := range t.trends {
					for j := range t.trends[i].Points {
						t.trends[i].Points[j].Work = 0
					}
				}
			}
			t.load = better
		}
	}
	if r[t.load] > 0 {
		t.work += r[t.load] * seconds
	}
}

func (t *Tracker) summarize(readings *[Count]float64) {
	t.window.push(readings, max(t.Pace.Window(), t.stockWindow()))
	for s := clockCount; s < Count; s++ {
		switch summary := definitions[s].summary; {
		case summary == latest:
			t.Now[s] = float32(readings[s])
		case s.Accumulates():
			t.Now[s] = t.window.summarize(s, t.stockWindow(), summary)
		default:
			t.Now[s] = t.window.summarize(s, t.Pace.Window(), summary)
		}
	}
	for s := FirstActivity; s < FirstStock; s++ {
		const fewest = 3 // requests or calls in a window, for their mean to say anything
		if per := definitions[s].per; per != 0 {
			if t.Now[s] /= t.Now[per]; !(t.Now[per]*float32(t.Pace.Window())*float32(t.Pace.Step().Seconds()) >= fewest) {
				t.Now[s] = nan.Value()
			}
		}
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
		reading, ago := t.Present(LiveSet), float32(t.liveSet.age)
		if reading.At -= ago; t.Load() > 0 {
			reading.Work -= ago * t.Load()
		}
		t.record(LiveSet, reading)
	}
	t.liveSetDue = max(t.liveSetDue-1, 0)

	if t.run%max(t.Pace.Window()/4, 1) == 0 {
		for s := LiveSet + 1; s.Accumulates(); s++ {
			t.record(s, t.Present(s))
		}
	}
}

func (t *Tracker) record(s Signal, p trend.Point) {
	if !nan.Is(p.Value) && !t.WarmingUp() {
		t.Trend(s).Add(p)
	}
}

// Present returns a signal as it is now, on the clocks of its trend.
func (t *Tracker) Present(s Signal) trend.Point {
	return trend.Point{At: t.elapsed, Work: float32(t.work), Value: t.Now[s]}
}

// Load returns its requests, or else its allocation, or else its CPU.
func (t *Tracker) Load() float32 { return t.Now[t.load] }

// LoadSignal says which of those Load returns.
func (t *Tracker) LoadSignal() Signal { return t.load }

// Ready reports whether enough samples have followed each other for Now to be complete.
func (t *Tracker) Ready() bool { return 2*t.run > t.Pace.Window() }

func (t *Tracker) readClock() {
	t.age, t.elapsed = math.MaxInt64, float32(t.Pace.last.Sub(t.first).Seconds())
	if !t.started.IsZero() {
		t.age = t.Pace.last.Sub(t.started)
	}
}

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

// Trend returns the recorded course of a stock.
func (t *Tracker) Trend(s Signal) *trend.Series { return &t.trends[s-FirstStock] }

// Prefetch asks for the trends, which the next sample will add to.
func (t *Tracker) Prefetch() {
	for i := range t.trends {
		prefetch.Slice(t.trends[i].Points)
	}
}

// AwaitsCollection reports whether there is a heap whose live set has yet to be read.
func (t *Tracker) AwaitsCollection() bool { return !t.liveSet.known && !nan.Is(t.Now[OldUsed]) }
