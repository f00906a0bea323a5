package main

import (
	"log"
	"sync/atomic"
	"time"
)

const (
	// aftermath is how long a run goes on after its failure.
	aftermath = 3 * time.Second
	// warmUp is the age until which a healthy JVM may break the rule of failure, since it compiles.
	warmUp = 2 * time.Minute
)

// outcome is what became of a run. A time is zero if that did not happen.
type outcome struct {
	onset, failure time.Time
	breach
}

// stalls remembers when a healthy JVM was last slow, which only the machine can have caused.
type stalls struct{ last atomic.Int64 }

func (s *stalls) note(at time.Time) { s.last.Store(at.UnixNano()) }

func (s *stalls) since(t time.Time) bool { return s.last.Load() >= t.UnixNano() }

// referee labels one run.
type referee struct {
	outcome

	run      run
	started  time.Time
	judge    judge
	stalls   *stalls
	remarked time.Time
}

func newReferee(r run, started time.Time, stalls *stalls) *referee {
	return &referee{run: r, started: started, judge: judge{cpuLimit: r.service.CPULimit}, stalls: stalls}
}

// due reports whether the scenario should begin now.
func (r *referee) due(now time.Time) bool {
	return r.run.onset > 0 && r.onset.IsZero() && now.Sub(r.started) >= r.run.onset
}

func (r *referee) faulty() bool { return r.run.isFault() && !r.onset.IsZero() }

func (r *referee) over(now time.Time) bool {
	if r.failure.IsZero() {
		return now.Sub(r.started) >= r.run.length
	}
	return now.Sub(r.failure) >= aftermath
}

func (r *referee) see(now totals) {
	switch b := r.judge.check(now); {
	case b == nil:
	case !r.faulty():
		r.remark(now.at, *b)
	case r.failure.IsZero():
		r.failure, r.breach = now.at, *b
	}
	// To be slow along with healthy JVMs is no failure. If the fault is to blame, it will show again.
	if r.slow && r.stalls.since(r.failure.Add(-aftermath)) {
		r.failure, r.breach = time.Time{}, breach{}
	}
}

func (r *referee) crashed(at time.Time, how string) {
	if r.failure.IsZero() {
		r.failure, r.breach = at, breach{how: "crash: " + how}
	}
}

// remark deals with a healthy JVM that breaks the rule.
func (r *referee) remark(at time.Time, b breach) {
	if at.Sub(r.started) < warmUp {
		return
	}
	if b.slow {
		r.stalls.note(at)
	}
	if at.Sub(r.remarked) > time.Minute {
		r.remarked = at
		log.Printf("%s should be healthy but has %s: is the machine too busy?", r.run.instance(), b.how)
	}
}
