// Package simulate plays a trace of demand against a model of a Deployment,
// scaled by Foreshock's advisor or by the Kubernetes autoscaler. The loop is
// closed: a policy sees only the load that its own replicas served.
package simulate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/input/trace"
	"github.com/foreshock/foreshock/replicas"
)

// Options describes the service.
type Options struct {
	Peak    float64       // the replicas that the trace's 99th percentile fills
	StartUp time.Duration // until a new replica serves
	WarmUp  time.Duration // for which it then spends half its CPU compiling
	Rollout time.Duration // between replacements of every replica; zero for none
}

// DefaultOptions returns a service with no warm-up or rollouts.
func DefaultOptions() Options { return Options{Peak: trace.UsualPeak, StartUp: 2 * time.Minute} }

// Validate names each wrong option and what is allowed.
func (o Options) Validate() error {
	var errs []error
	if !(o.Peak >= 1 && o.Peak <= 1000) {
		errs = append(errs, fmt.Errorf("peak is %v; it must be from 1 to 1000 replicas", o.Peak))
	}
	if min(o.StartUp, o.WarmUp) < 0 || max(o.StartUp, o.WarmUp) > time.Hour {
		errs = append(errs, fmt.Errorf("start-up is %v and warm-up is %v; each must be from 0 to 1h", o.StartUp, o.WarmUp))
	}
	if o.Rollout != 0 && o.Rollout < time.Minute {
		errs = append(errs, fmt.Errorf("rollout is %v; it must be at least 1m, or 0 for none", o.Rollout))
	}
	return errors.Join(errs...)
}

// Outcome is how a policy did on the last two thirds of a trace.
type Outcome struct {
	Target     float64
	PodMinutes float64 // starting pods included
	Unserved   float64 // as a share of the load
	Changes    int     // of the replica count
}

// Simulation is a trace and a service to play it against.
type Simulation struct {
	options  Options
	settings replicas.Settings
	start    time.Time
	load     []float64 // cores, per tick
}

// New scales the trace to the service. Both policies keep within the minimum
// and maximum of the settings.
func New(demand trace.Trace, options Options, settings replicas.Settings) (*Simulation, error) {
	if settings.Method == replicas.Published {
		return nil, errors.New("the published method needs memory and nodes, which a trace lacks; use forecast or reactive")
	}
	settings.Signal, settings.PerReplica, settings.CPUPerReplica = replicas.CPU, 0, 0 // the pods are the model's
	load, err := demand.Scaled(options.Peak)
	return &Simulation{options, settings, demand.Start, load}, err
}

// A policy returns the replica count after a tick.
type policy func(*cluster) (int, error)

func (s *Simulation) run(target float64, scale policy) (Outcome, error) {
	bounded := func(n int) int { return min(max(n, s.settings.Min), s.settings.Max) }
	c := &cluster{startUp: int(s.options.StartUp / tick), warmUp: int(s.options.WarmUp / tick), rollout: int(s.options.Rollout / tick)}
	c.desired = bounded(int(math.Ceil(min(s.load[0]/target-1e-9, math.MaxInt32))))
	c.pods = slices.Repeat([]int{-c.warmUp}, c.desired)

	out := Outcome{Target: target}
	var offered, unserved float64
	for i, load := range s.load {
		c.now = i
		served := c.serve(load)
		desired, err := scale(c)
		if err != nil {
			return out, err
		}
		desired = bounded(desired)
		if i >= len(s.load)/3 {
			offered, unserved = offered+load, unserved+load-served
			out.PodMinutes += float64(len(c.pods)) * tick.Minutes()
			if desired != c.desired {
				out.Changes++
			}
		}
		c.resize(desired)
	}
	if offered > 0 {
		out.Unserved = unserved / offered
	}
	return out, nil
}

// Foreshock runs the advisor that the live pipeline runs, obeyed by an HPA.
func (s *Simulation) Foreshock(ctx context.Context) (Outcome, error) {
	var advisor replicas.Advisor
	o := replicas.Observation{Step: tick, Request: 1, Limit: 1, Backlog: math.NaN()}
	return s.run(s.settings.Target, func(c *cluster) (int, error) {
		o.Time, o.Desired, o.Ready, o.Replicas = s.start.Add(time.Duration(c.now)*tick), c.desired, c.ready, o.Replicas[:0]
		for i := range c.ready {
			const requestsPerCore = 100
			r := replicas.Replica{CPU: c.warmLoad, Load: requestsPerCore * c.warmLoad}
			if i >= c.ready-c.warming {
				r = replicas.Replica{CPU: c.warmingLoad + compiling, Load: requestsPerCore * c.warmingLoad, Warming: true}
			}
			o.Replicas = append(o.Replicas, r)
		}
		advice := advisor.Advise(&s.settings, &o)
		if advisor.Due(&s.settings, 0) {
			fitted, err := advisor.BeginTraining(&s.settings).Fit(ctx)
			if err != nil {
				return 0, err
			}
			advisor.Install(fitted)
		}
		return obey(advice.Recommended, c.desired), nil
	})
}

// HPA runs the Kubernetes autoscaler on a CPU utilisation target.
func (s *Simulation) HPA(target float64) Outcome {
	out, _ := s.run(target, (&hpa{target: target}).scale) // it cannot fail
	return out
}

// HPAAtCost finds the target at which the HPA comes closest to the given pod-minutes.
func (s *Simulation) HPAAtCost(podMinutes float64) Outcome {
	best := Outcome{PodMinutes: math.Inf(1)}
	for low, high := 50, 1000; high-low > 1; { // in thousandths
		middle := (low + high) / 2
		out := s.HPA(float64(middle) / 1000)
		if math.Abs(out.PodMinutes-podMinutes) < math.Abs(best.PodMinutes-podMinutes) {
			best = out
		}
		if out.PodMinutes > podMinutes {
			low = middle
		} else {
			high = middle
		}
	}
	return best
}
