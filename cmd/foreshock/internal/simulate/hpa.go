package simulate

import (
	"math"
	"slices"
	"time"
)

// tolerance is how far a metric may stray from its target before the HPA acts.
const tolerance = 0.1

// hpa is the Kubernetes HorizontalPodAutoscaler on a CPU utilisation target,
// with its default behaviour.
type hpa struct {
	target float64
	recent []int // the proposals of the stabilisation window
}

func (h *hpa) scale(c *cluster) (int, error) {
	const window = int(5 * time.Minute / tick)
	if h.recent == nil {
		h.recent = slices.Repeat([]int{c.desired}, window)
	}
	proposal := h.propose(c)
	h.recent[c.now%window] = proposal
	if proposal < c.desired {
		return min(c.desired, slices.Max(h.recent)), nil
	}
	return min(proposal, max(2*c.desired, c.desired+4)), nil
}

func (h *hpa) propose(c *cluster) int {
	// Utilisation is a whole percentage.
	ratio := func(pods int) float64 { return math.Floor(100*c.cpu/float64(pods)+1e-9) / (100 * h.target) }
	pods := c.ready
	if ratio(pods) > 1 {
		// Pods that are not ready count as idle, and may not turn growth into shrinking.
		if pods = len(c.pods); ratio(pods) < 1 {
			return c.desired
		}
	}
	if math.Abs(ratio(pods)-1) <= tolerance {
		return c.desired
	}
	return int(math.Ceil(ratio(pods)*float64(pods) - 1e-9))
}

// obey is the HPA of examples/autoscaling: it takes the advice for an external
// metric, with no stabilisation or limit on growth, but with its tolerance.
func obey(advice, current int) int {
	if advice == 0 || math.Abs(float64(advice)/float64(current)-1) <= tolerance {
		return current
	}
	return advice
}
