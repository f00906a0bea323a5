// Package replicas says how many replicas a workload needs, and why.
//
// The count comes from the workload's total CPU demand and what one replica
// can supply, so at a given load it does not depend on how many run now. It
// rises at once and falls only after demand has stayed low.
package replicas

import (
	"math"
	"time"
)

// Reason explains a count, or the lack of one.
type Reason string

// The reasons that come with a count.
const (
	CPURequest  Reason = "cpu_request"     // demand over each replica's CPU request
	CPULimit    Reason = "cpu_limit"       // demand over each replica's CPU limit
	Configured  Reason = "cpu_per_replica" // demand over the capacity in the settings
	Stabilizing Reason = "stabilizing"     // demand has fallen, but not for long enough
	PartialData Reason = "partial_data"    // some replicas are unmeasured, so the count does not fall
	Minimum     Reason = "min_replicas"
	Maximum     Reason = "max_replicas"
	Stale       Reason = "stale" // input has stopped, and the last count is held
)

// The reasons for which there is no count.
const (
	PartialView     Reason = "partial_view"     // other replicas may exist out of sight
	CapacityUnknown Reason = "capacity_unknown" // neither a CPU request nor a limit
	NoData          Reason = "no_data"          // no replica's CPU is known
)

// Replica is one running replica.
type Replica struct {
	CPU float64 // cores, NaN where unknown
	// Atypical marks one whose CPU is no measure of demand, because it is
	// warming up or has a fault.
	Atypical bool
}

// Observation is a workload at one moment.
type Observation struct {
	Time           time.Time
	Replicas       []Replica
	Request, Limit float64 // cores per replica, NaN where unknown
	Desired        int     // by the cluster's own account, -1 where unknown
}

// Advice is a replica count with its reason.
type Advice struct {
	Recommended int // zero where the reason says that there is no count
	Current     int // zero where unknown
	Reason      Reason
}

// capacity returns the cores that one replica supplies, and where that came from.
func (s Settings) capacity(o *Observation) (float64, Reason) {
	switch {
	case s.CPUPerReplica > 0:
		return s.CPUPerReplica, Configured
	case o.Request > 0:
		return o.Request, CPURequest
	case o.Limit > 0:
		return o.Limit, CPULimit
	default:
		return 0, CapacityUnknown
	}
}

// demand returns the workload's total cores and how many replicas that rests
// on. Load is taken to be balanced, so the mean of the typical replicas stands
// in for the others.
func demand(replicas []Replica, current int) (cores float64, measured int) {
	for _, r := range replicas {
		if !r.Atypical && !math.IsNaN(r.CPU) {
			cores, measured = cores+r.CPU, measured+1
		}
	}
	if measured == 0 {
		return 0, 0
	}
	return cores * float64(max(min(len(replicas), current), measured)) / float64(measured), measured
}
