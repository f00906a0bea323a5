package sim

import "math"

const (
	// patience is how long a request waits for a connection or a worker before it fails.
	patience     = 30.0
	spareWorkers = 10
	// headroom is the share of its CPU up to which a healthy replica is given load.
	headroom = 0.7
)

// service is how a process dealt with its requests in the latest step.
type service struct {
	offered, served, timedOut float64 // a second
	latency                   float64 // of those served
	callTime                  float64
	busy, calling, running    float64 // workers on average: in all, in an outgoing call, and wanting a CPU
	holding, waiting          float64 // workers that have a connection, and that wait for one
	cpu, wanted               float64 // used, and what it would use without a limit
}

// serve follows Little's law. Throughput is the least that the CPU, the
// connections and the workers allow, and what cannot be served queues until it gives up.
func (p *process) serve(offered, mix float64) {
	w, e, s := p.workload, &p.effects, &p.service
	cost := p.release.cost * mix * e.cost * p.coldness() * p.neighbours
	background := w.idleCPU + e.cpu + p.heap.cpu + p.compiling
	if e.overload > 0 {
		offered = e.overload * w.cpus / cost
	}
	// A spinning thread only gets its share against those that serve.
	spare := max(w.cpus-background-e.spinning, (w.cpus-background)*0.6, 0.05*w.cpus)
	running := 1 - p.heap.stopped
	onCPU := cost * queueing(offered*cost/spare, w.cpus)
	query := w.queryTime * e.queryTime * mix * p.backends
	s.callTime = w.callTime*p.backends + e.callDelay
	calling := w.calls * s.callTime

	workers, connections := max(0, w.workers-e.stuck()), max(0, w.connections-math.Floor(e.heldConnections))
	byCPU, byConnections := min(spare, w.cpus*running)/cost, math.Inf(1)
	var forConnection float64
	if query > 0 {
		byConnections = connections / query * running
		forConnection = query * (queueing(offered/max(byConnections, 1e-9), connections) - 1)
	}
	s.latency = (onCPU + query + forConnection + calling) / running
	s.offered, s.served, s.timedOut = offered, min(offered, byCPU, byConnections, workers/s.latency), 0
	s.busy, s.holding, s.waiting = s.served*s.latency, s.served*query/running, s.served*forConnection
	s.calling, s.running = s.served*calling, s.served*onCPU

	if excess := offered - s.served; excess > 0 {
		queued := clamp(excess*patience, 0, max(0, workers-s.busy))
		s.busy += queued
		if s.served == byConnections {
			s.waiting += queued
			s.timedOut = min(excess, s.waiting/patience)
		} else {
			s.running += queued
		}
		if s.served > 0 {
			s.latency = min(patience, s.latency+queued/s.served)
		}
	}
	s.wanted = background + e.spinning + min(offered, byConnections, workers/(cost+query+calling))*cost
	s.cpu = min(w.cpus, background+e.spinning+s.served*cost)
}

// queueing returns how many times longer work takes for waiting on so many
// servers, by Sakasegawa's approximation.
func queueing(utilisation, servers float64) float64 {
	u, n := min(utilisation, 0.95), max(servers, 1)
	return 1 + math.Pow(u, math.Sqrt(2*(n+1))-1)/(n*(1-u))
}

// coldness is how much more a request costs until its code is compiled.
func (p *process) coldness() float64 {
	if !p.workload.isJVM() {
		return 1
	}
	return 1 + 1.5*(1-settled(p.age, 1.5*minute)) + 0.15*(1-settled(p.age, 30*minute))
}

// throttled returns the share of scheduler periods that hit the quota. Bursts
// do so well before the mean does.
func (s *service) throttled(quota float64) float64 {
	return 1 / (1 + math.Exp(-11*(s.wanted/quota-0.85)))
}
