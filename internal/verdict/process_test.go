package verdict_test

import (
	"time"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

const (
	mb     = 1 << 20
	warmUp = 2 * time.Minute
)

var settings = verdict.Settings{Settle: 15 * time.Minute, AdoptAfter: 24 * time.Hour, Forecasts: true}

type features map[sample.Feature]float64

// A script gives the features that differ from health, so many minutes after it began.
type script func(minutes float64) features

func steady(f features) script { return func(float64) features { return f } }

// grows has a feature rise by so much a minute, up to a top.
func grows(f sample.Feature, from, perMinute, top float64) script {
	return func(m float64) features { return features{f: min(from+perMinute*m, top)} }
}

var healthy = steady(nil)

// healthyValues is a service whose requests take 50 ms, or a container that does about as much.
func healthyValues(kind topology.Kind, requests float64) features {
	if kind == topology.Container {
		return features{sample.CPU: 1, sample.CPULimit: 4, sample.MemoryResident: 500 * mb, sample.MemoryLimit: 2000 * mb}
	}
	return features{
		sample.Requests: requests, sample.RequestTime: 0.05 * requests, sample.Errors: 0,
		sample.Calls: requests, sample.CallTime: 0.02 * requests,
		sample.CPU: 0.01 * requests, sample.CPULimit: 8, sample.Allocation: requests * mb / 2,
		sample.GCTime: 0.01, sample.FullGCRate: 0.01,
		sample.OldUsed: 300 * mb, sample.OldLimit: 1000 * mb, sample.HeapLimit: 1000 * mb, sample.HeapCommitted: 1000 * mb,
		sample.HeapUsed: 980 * mb, sample.NonHeapUsed: 200 * mb, sample.MetaspaceUsed: 100 * mb, sample.MetaspaceLimit: 300 * mb,
		sample.CodeCacheUsed: 60 * mb, sample.CodeCacheLimit: 240 * mb, sample.DirectUsed: 20 * mb,
		sample.MemoryResident: 1300 * mb, sample.MemoryLimit: 3000 * mb,
		sample.Threads: 60, sample.ThreadsBlocked: 0, sample.ThreadsWaiting: 20, sample.ThreadsDeadlocked: 0,
		sample.OpenFiles: 200, sample.OpenFilesLimit: 4000,
		sample.ConnectionsUsed: 3, sample.ConnectionsWaiting: 0, sample.ConnectionsLimit: 50,
		sample.WorkersBusy: 5, sample.WorkersLimit: 200,
	}
}

// A process feeds a real tracker and judge. The model's place is taken by a twin,
// which has the same load and stays healthy.
type process struct {
	kind     topology.Kind
	step     time.Duration
	noModel  bool
	hasPeers bool // which are like the twin
	custom   float32

	now, started  time.Time
	tracker, twin *signals.Tracker
	peaks         signals.Levels
	judge         verdict.Judge
	habits        verdict.Habits
	restarts      verdict.Restarts
	restartCount  float64
}

// settled returns a process that has been healthy for an hour.
func settled(kind topology.Kind, step time.Duration) *process {
	p := &process{kind: kind, step: step, now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	p.restart()
	p.run(time.Hour, healthy)
	return p
}

func settledJVM() *process { return settled(topology.JVM, 30*time.Second) }

// restart replaces the process. What its group knows stays.
func (p *process) restart() {
	p.started = p.now
	first := p.sample()
	p.tracker, p.judge = signals.NewTracker(first, warmUp), verdict.Judge{}
	if p.twin == nil {
		p.twin = signals.NewTracker(first, 0)
	}
}

// handOver does what a restart of Foreshock does.
func (p *process) handOver(next script) {
	tracked, judged := p.tracker.State(), p.judge.State()
	p.now = p.now.Add(p.step)
	first := p.sample(healthyValues(p.kind, 100), next(0))
	p.tracker, p.judge = signals.NewTracker(first, warmUp), verdict.Judge{}
	p.tracker.Observe(first)
	p.tracker.Resume(&tracked)
	p.judge.Resume(&judged)
}

func (p *process) sample(layers ...features) *sample.Sample {
	s := &sample.Sample{Entity: topology.Entity{Group: topology.Group{Kind: p.kind}}, Time: p.now, Started: p.started, Values: sample.NoValues()}
	for _, layer := range layers {
		for f, value := range layer {
			s.Values[f] = value
		}
	}
	return s
}

func (p *process) next(changed features) verdict.Verdict {
	p.now = p.now.Add(p.step)
	requests, ok := changed[sample.Requests]
	if !ok {
		requests = 100
	}
	usual := healthyValues(p.kind, requests)
	s := p.sample(usual, changed)
	if count := s.Values[sample.Restarts]; count > p.restartCount {
		p.restartCount = count
		p.restarts.Add(p.now)
		p.restart()
	}
	p.tracker.Observe(s)
	p.twin.Observe(p.sample(usual))

	e := verdict.Evidence{Kind: p.kind, Time: p.now, Values: &s.Values, Tracker: p.tracker, Habits: &p.habits, Looping: p.restarts.Looping(p.now)}
	if p.hasPeers {
		e.Peers = &p.twin.Now
	}
	if !p.noModel {
		p.score(&e)
	}
	v := p.judge.Decide(&settings, &e)
	v.Forecasts = append([]verdict.Forecast(nil), v.Forecasts...)
	return v
}

// score gives 1 to the smallest rise that matters.
func (p *process) score(e *verdict.Evidence) {
	e.Known, e.CustomScore = 7*24*time.Hour, p.custom
	for s := signals.FirstActivity; s <= signals.Memory; s++ {
		observed, expected := p.tracker.Now[s], p.twin.Now[s]
		if nan.Is(observed+expected) || s == signals.Memory && p.kind == topology.JVM {
			continue
		}
		in := s.Input(&p.twin.Now)
		p.peaks[s] = max(p.peaks[s], expected)
		e.Findings[s] = verdict.Finding{Watched: true, Score: max(0, observed-expected) / in.Matters(expected), Expected: expected, Peak: p.peaks[s]}
	}
}

func (p *process) run(span time.Duration, s script) (h history) {
	for at := time.Duration(0); at < span; at += p.step {
		h = append(h, p.next(s(at.Minutes())))
	}
	return h
}

type history []verdict.Verdict

func (h history) last() verdict.Verdict { return h[len(h)-1] }

// warnings lists the causes in turn from the first warning on, with None where one ended.
func (h history) warnings() (causes []verdict.Cause) {
	before := verdict.None
	for _, v := range h {
		if v.Warning != before {
			causes, before = append(causes, v.Warning), v.Warning
		}
	}
	return causes
}

// pages counts how often a person is woken.
func (h history) pages() (n int) {
	for i, v := range h {
		if v.Urgent && (i == 0 || !h[i-1].Urgent) {
			n++
		}
	}
	return n
}
