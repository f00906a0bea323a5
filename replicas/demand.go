package replicas

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// demand is a workload's total load, in cores or, given PerReplica, in full
// replicas. Some of what is measured may be no load at all, so the count
// grows by the sure part and shrinks by all of it.
type demand struct {
	sure, possible float64
	measured       int  // the replicas that it rests on
	saturated      bool // they are at their limit, so there may be any amount more
}

// meter turns replicas into demand.
type meter struct {
	cost    float64       // cores per unit of load, zero until known
	lately  float64       // the same, in the last few seconds
	agreed  time.Time     // when the two were last close
	noise   jitter        // of the total
	full    time.Duration // for which the replicas have been at their limit
	scratch []float64
}

const (
	// busy is the least load that explains a replica's CPU. Health checks alone stay under it.
	busy = 1
	// odd is how many times the expected CPU is too much to be noise.
	odd = 1.3
	// A rise in the cost of load is believed once it has lasted for probation.
	// By then a spinning thread would have been reported.
	probation = 3 * time.Minute
)

// pinned reports whether a replica can show no more demand. One that is well
// over its limit is evidently not held to it.
func pinned(cpu, limit float64) bool { return cpu >= 0.98*limit && cpu <= 1.05*limit }

func (m *meter) measure(s *Settings, o *Observation, capacity float64) demand {
	const burst = 20 * time.Second // any JVM may be at its limit for less
	d := m.read(s, o, capacity)
	m.noise.add(d.possible, weight(o.Step, 5*time.Minute))
	if m.full += o.Step; !d.saturated {
		m.full = 0
	}
	d.saturated = m.full >= burst
	return d
}

func (m *meter) read(s *Settings, o *Observation, capacity float64) (d demand) {
	m.learnCost(s, o)
	usual := m.median(o, func(r *Replica) float64 { return r.CPU })
	if s.Signal != CPU {
		d = m.measureLoad(s, o)
		d.saturated = pinned(usual, o.Limit) && s.PerReplica == 0 && m.agreed.Equal(o.Time)
		return d
	}
	slack := max(0.05*capacity, 5*m.noise.size()/math.Sqrt(float64(len(o.Replicas))))
	for i := range o.Replicas {
		r := &o.Replicas[i]
		expected := usual
		if m.cost > 0 && (r.Load >= busy || (r.Load >= 0 && !r.typical())) {
			expected = m.cost * r.Load
		}
		sure, possible := r.wanted(o.Limit), r.wanted(o.Limit)
		switch {
		case !r.typical():
			sure, possible = min(r.CPU, expected), min(r.CPU, expected)
		case r.CPU > odd*expected+slack:
			sure = expected
		}
		d.add(r, sure, possible)
	}
	d.saturated = pinned(usual, o.Limit) && d.sure >= 0.9*d.possible
	return d
}

// measureLoad needs no care for warm-up or faults, which spoil only CPU.
func (m *meter) measureLoad(s *Settings, o *Observation) (d demand) {
	worth := m.cost
	if s.PerReplica > 0 {
		worth = 1 / s.PerReplica
	}
	for i := range o.Replicas {
		if r := &o.Replicas[i]; worth > 0 {
			d.add(r, worth*r.Load, worth*r.Load)
		}
	}
	return d
}

func (d *demand) add(r *Replica, sure, possible float64) {
	const absurd = 1e9 // a reading that is no measurement must not enter the running means
	if !(possible >= 0 && possible < absurd) {
		return
	}
	d.possible, d.measured = d.possible+possible, d.measured+1
	if !r.Overdue {
		d.sure += sure
	}
}

func (r *Replica) typical() bool { return !r.Warming && !r.Faulty }

// wanted is the CPU that the replica would have used without a limit. A JVM is
// throttled in short bursts even when mostly idle, and that only delays work,
// so throttling counts by how close the replica is to its limit.
func (r *Replica) wanted(limit float64) float64 {
	if !(r.Throttled > 0 && limit > 0) {
		return r.CPU
	}
	full := min(r.CPU/limit, 1)
	return r.CPU * (1 + min(r.Throttled, 1)*full*full)
}

func (m *meter) learnCost(s *Settings, o *Observation) {
	cost := m.median(o, func(r *Replica) float64 {
		if r.Load >= busy || (r.Load > 0 && s.Signal != CPU) {
			return r.wanted(o.Limit) / r.Load
		}
		return math.NaN()
	})
	if !(cost > 0) {
		return
	}
	if m.cost == 0 {
		m.cost = cost
	}
	const brief = 15 * time.Second // shorter readings are too noisy to judge
	m.lately = cmp.Or(m.lately, cost)
	m.lately += (cost - m.lately) * min(float64(o.Step)/float64(brief), 1)
	since := o.Time.Sub(m.agreed)
	// At night a request carries much of the idle CPU, which the morning's must not be charged.
	cheaper := s.Signal != CPU && m.lately < m.cost/2
	switch {
	case cheaper || since > max(probation, 6*o.Step):
		m.cost, m.agreed = m.lately, o.Time
	case m.lately < odd*m.cost:
		m.cost, m.agreed = m.cost+(m.lately-m.cost)*weight(since, 10*time.Minute), o.Time
	}
}

// median returns the lower median over the typical replicas, or NaN.
func (m *meter) median(o *Observation, of func(*Replica) float64) float64 {
	values := m.scratch[:0]
	for i := range o.Replicas {
		if r := &o.Replicas[i]; r.typical() && !r.Overdue {
			if v := of(r); v >= 0 {
				values = append(values, v)
			}
		}
	}
	if m.scratch = values; len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// weight is how much a reading counts in a running mean over about span, when
// it comes after the given time.
func weight(after, span time.Duration) float64 { return 1 - math.Exp(-float64(after)/float64(span)) }
