package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cespare/xxhash/v2"
)

// run is one JVM's life, as drawn from a plan.
type run struct {
	service  service
	name     string // such as train0 or run03
	scenario string // empty for training
	loadSeed int64
	onset    time.Duration // the JVM's age when the scenario begins; 0 if there is nothing to begin
	rate     float64       // of the scenario, in the example service's units; 0 for its default
	length   time.Duration // the age at which the run ends, unless it fails first
}

func (r run) instance() string { return r.service.Name + "." + r.name }

func (r run) isFault() bool { return causes[r.scenario] != "" }

func (r run) String() string {
	switch {
	case r.onset == 0:
		return fmt.Sprintf("healthy for %s", r.length)
	case r.isFault():
		return fmt.Sprintf("%s from %s at rate %.3g", r.scenario, r.onset, r.rate)
	default:
		return fmt.Sprintf("%s at %s", r.scenario, r.onset)
	}
}

// draw returns the runs in the order in which to start them: training first,
// since it is long, then each service's next in turn. A run's draws depend on
// the seed and its name alone, so it is the same whatever else is recorded.
func (p plan) draw(seed uint64) []run {
	var runs []run
	most := 0
	for _, s := range p.Services {
		most = max(most, len(s.Runs))
		for i := range s.Replicas {
			runs = append(runs, p.drawRun(seed, run{service: s, name: fmt.Sprintf("train%d", i)}))
		}
	}
	for i := range most {
		for _, s := range p.Services {
			if i < len(s.Runs) {
				runs = append(runs, p.drawRun(seed, run{service: s, name: fmt.Sprintf("run%02d", i), scenario: s.Runs[i]}))
			}
		}
	}
	return runs
}

func (p plan) drawRun(seed uint64, r run) run {
	random := rand.New(rand.NewPCG(seed, xxhash.Sum64String(r.instance())))
	r.loadSeed = random.Int64()
	onset, course := p.Onset.draw(random), p.Course.draw(random)
	switch {
	case r.scenario == "":
		r.length = p.Training
	case r.scenario == "normal":
		r.length = p.Normal
	case r.isFault():
		// The fatal amount is an estimate, so a fault gets twice its time.
		r.onset, r.length = onset, onset+2*course
		r.rate = r.service.Fatal[r.scenario] / course.Seconds()
	default:
		r.onset, r.length = onset, onset+course
	}
	return r
}

func (s span) draw(random *rand.Rand) time.Duration {
	return (s.From + time.Duration(random.Float64()*float64(s.To-s.From))).Round(time.Second)
}
