package features

import (
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// A JVM that is scraped through a proxy carries the proxy's container name, and
// one that pushes often carries none. So its container is found by evidence: it
// is the one whose memory and CPU the JVM's own fit best. The numbers below are
// in the unit of a misfit, which is the logarithm of a ratio.
const (
	namedBonus   = 0.35 // for the container that the JVM's labels name
	currentBonus = 0.5  // for the one that it is paired with; more, so that evidence outlasts an idle night
	proxyPenalty = 1    // for one with a name in proxies
	implausible  = 1    // the misfit past which a container is not chosen
)

// proxies serve other containers' metrics. The names count most until there is usage to go by.
var proxies = []string{"istio-proxy", "linkerd-proxy", "envoy", "consul-dataplane", "kuma-sidecar", "kube-rbac-proxy", "oauth-proxy", "jmx-exporter"}

// A candidate is a container that a JVM may run in.
type candidate struct {
	*entity
	misfit float64 // smoothed; NaN while the container's usage is unknown
}

// pair sets the container that a JVM with these values runs in, which is nil if there is doubt.
func (e *entity) pair(jvm *sample.Values) {
	e.listCandidates()
	if len(e.candidates) == 1 && agree(e.container, e.candidates[0].container) && !slices.Contains(proxies, e.container) {
		e.runsIn = e.candidates[0].entity
		return
	}
	var best *entity
	least := math.Inf(1)
	for i := range e.candidates {
		c := &e.candidates[i]
		if e.container != "" && !e.scraped && !agree(c.container, e.container) {
			continue // whoever set the name on a process knew where that runs
		}
		c.weigh(jvm, e.time)
		if cost := e.cost(c); cost < least {
			best, least = c.entity, cost
		} else if cost == least {
			best = nil
		}
	}
	e.runsIn = best
}

// listCandidates brings the candidates into line with the replica's containers.
func (e *entity) listCandidates() {
	e.candidates = slices.DeleteFunc(e.candidates, func(c candidate) bool { return !e.mayRunIn(c.entity) })
	for _, other := range e.replica.entities {
		if e.mayRunIn(other) && !slices.ContainsFunc(e.candidates, func(c candidate) bool { return c.entity == other }) {
			e.candidates = append(e.candidates, candidate{other, math.NaN()})
		}
	}
}

// mayRunIn passes over an init container that has shown no usage, unless the JVM names it.
func (e *entity) mayRunIn(other *entity) bool {
	return other.kind == topology.Container && slices.ContainsFunc(other.sources, func(src *source) bool {
		return !src.dialect.InitContainer || other.container == e.container
	})
}

// cost is lowest for the likeliest container, and infinite for one that cannot be it.
func (e *entity) cost(c *candidate) float64 {
	isProxy := slices.Contains(proxies, c.container)
	named, cost := c.container == e.container && !isProxy, c.misfit
	switch {
	case math.IsNaN(cost) && named:
		cost = 0
	case math.IsNaN(cost) && !isProxy && slices.Contains(proxies, e.container):
		cost = implausible // only while no other container is known to fit
	case !named && !(cost < implausible):
		return math.Inf(1)
	}
	if named {
		cost -= namedBonus
	}
	if isProxy {
		cost += proxyPenalty
	}
	if c.entity == e.runsIn && (named || !math.IsNaN(c.misfit)) {
		cost -= currentBonus
	}
	return cost
}

// weigh compares a JVM's usage with the container's.
func (c *candidate) weigh(jvm *sample.Values, at instant) {
	const (
		idle      = 0.02 // cores, below which CPU says nothing
		smoothing = 0.25 // the two are measured at different moments
	)
	around := sample.NoValues()
	c.fill(&around, at)
	used := jvm.First(sample.HeapUsed, sample.OldUsed)
	if jvm.Has(sample.NonHeapUsed) {
		used += jvm[sample.NonHeapUsed]
	}
	memory := misfit(used+1, around.First(sample.MemoryWorkingSet, sample.MemoryResident)+1)
	if math.IsNaN(memory) {
		return
	}
	now := memory
	if cpu := misfit(jvm[sample.CPU]+idle, around[sample.CPU]+idle); !math.IsNaN(cpu) {
		now += cpu
	}
	if c.misfit += smoothing * (now - c.misfit); math.IsNaN(c.misfit) {
		c.misfit = now
	}
}

// misfit says how unlikely it is that part is a part of whole. A part cannot be
// larger, but may well be smaller.
func misfit(part, whole float64) float64 {
	excess := math.Log(part / whole)
	return max(excess, -excess/8)
}

// isEcho reports whether e is a JVM that the pod serves a second time, through a proxy.
func (e *entity) isEcho() bool {
	const disagreement = 30 * time.Second // an agent knows only when it started itself
	return e.runsIn != nil && e.runsIn.container != e.container && e.started != 0 &&
		slices.ContainsFunc(e.replica.entities, func(other *entity) bool {
			return other.kind == topology.JVM && other.container == e.runsIn.container && (other.started-e.started).Abs() < disagreement && other.lead != nil
		})
}

// partner returns a JVM's container or a container's JVM, or nil.
func (e *entity) partner() *entity {
	if e.kind != topology.Container {
		return e.runsIn
	}
	for _, other := range e.replica.entities {
		if other.runsIn == e {
			return other
		}
	}
	return nil
}
