package simulate

import (
	"github.com/foreshock/foreshock/internal/input/trace"
)

// tick is the HPA's period, and the step of the simulation.
const tick = trace.Step

// compiling is the share of its CPU that a JVM spends on warming up.
const compiling = 0.5

// cluster is a Deployment whose pods each have one core, as request and limit.
type cluster struct {
	startUp, warmUp, rollout int // in ticks

	now     int
	desired int
	// pods holds the tick from which each serves, oldest first. So the ready
	// ones come first, and the last of those are the ones warming up.
	pods           []int
	outdated       int // how many of the first pods a rollout has yet to replace
	ready, warming int

	// Of the latest tick, in cores: all pods' CPU, and the load that each served.
	cpu, warmLoad, warmingLoad float64
}

// serve runs one tick and returns the load that was served.
func (c *cluster) serve(load float64) float64 {
	c.ready = c.readyBy(c.now)
	c.warming = c.ready - c.readyBy(c.now-c.warmUp)
	warm, warming := float64(c.ready-c.warming), float64(c.warming)

	// Load is shared evenly, and what a warming pod cannot take goes to the others.
	served := min(load, warm+warming*(1-compiling))
	c.warmingLoad = min(served/float64(c.ready), 1-compiling)
	c.warmLoad = (served - warming*c.warmingLoad) / max(warm, 1)
	c.cpu = served + warming*compiling
	return served
}

func (c *cluster) readyBy(tick int) int {
	n := len(c.pods)
	for n > 0 && c.pods[n-1] > tick {
		n--
	}
	return n
}

// resize starts and stops pods. As in Kubernetes the youngest go first, and a
// rollout runs up to a quarter more pods, stopping an old one for each new one
// that is ready.
func (c *cluster) resize(desired int) {
	c.desired = desired
	if c.rollout > 0 && c.now > 0 && c.now%c.rollout == 0 && c.outdated == 0 {
		c.outdated = c.ready
	}
	if spare := min(c.ready-desired, c.outdated); spare > 0 {
		c.pods, c.outdated = c.pods[spare:], c.outdated-spare
	}
	want := desired + min(c.outdated, (desired+3)/4)
	for len(c.pods) < want {
		c.pods = append(c.pods, c.now+1+c.startUp)
	}
	c.pods = c.pods[:want]
}
