// Package replicas says how many replicas a workload needs, and why.
//
// An observation of the replicas becomes one figure of demand, which does not
// depend on how many of them run. A forecast says how high that may go before
// a new replica can help. The count that covers it rises at once, and falls
// only when that is safe and worth a change.
package replicas

import "time"

// Reason explains a count, or the lack of one.
type Reason string

// The reasons for a count that follows demand say where a replica's capacity
// came from. They begin with Forecast while a regressor is in use, and with
// Saturated while demand is more than the replicas can show.
const (
	CPURequest    Reason = "cpu_request"
	CPULimit      Reason = "cpu_limit"
	CPUPerReplica Reason = "cpu_per_replica"
	PerReplica    Reason = "per_replica"

	Forecast  Reason = "forecast_"
	Saturated Reason = "saturated_"
)

// The reasons for a count that is held or bounded.
const (
	Stabilizing   Reason = "stabilizing"    // demand has fallen, but not for long enough
	PartialData   Reason = "partial_data"   // some replicas are unmeasured
	AbnormalFall  Reason = "abnormal_fall"  // the load may be failing to arrive
	RisingBacklog Reason = "rising_backlog" // work is piling up
	Minimum       Reason = "min_replicas"
	Maximum       Reason = "max_replicas"
	Stale         Reason = "stale" // input has stopped
)

// The reasons of the published method.
const (
	NodeOverutilized Reason = "node_overutilized" // the count is by ADApt's formula
	NodesHealthy     Reason = "nodes_healthy"     // so the count stays
	Learning         Reason = "learning"          // there is no regressor yet, so the count stays
)

// The reasons for which there is no count.
const (
	PartialView     Reason = "partial_view"     // other replicas may exist out of sight
	CapacityUnknown Reason = "capacity_unknown" // neither a CPU request nor a limit
	NoData          Reason = "no_data"          // no replica's demand is known
	NotEnabled      Reason = "not_enabled"      // by the settings, or for its kind of controller
)

// HasCount reports whether the reason comes with a count.
func (r Reason) HasCount() bool {
	return r != "" && r != PartialView && r != CapacityUnknown && r != NoData && r != NotEnabled
}

// Replica is one running replica. What is unknown of it is NaN.
type Replica struct {
	CPU       float64 // cores
	Throttled float64 // the share of periods in which it hit its CPU limit
	// Load is its part of the signal in the settings, or its requests a second
	// where that is CPU.
	Load   float64
	Memory float64 // bytes

	// The CPU of one that is warming up, or has a fault, is no measure of demand.
	Warming, Faulty bool
	// Overdue says that it has missed a report. If it has left, the others
	// already show its load.
	Overdue bool
}

// Observation is a workload at one moment.
type Observation struct {
	Time           time.Time
	Step           time.Duration // between observations, zero where unknown
	Replicas       []Replica
	Request, Limit float64 // cores per replica, NaN where unknown
	Backlog        float64 // NaN where unknown

	// By the cluster's own account; -1 or empty where unknown.
	Desired, Ready int
	Controller     string

	Overutilized bool // some replica's node is
}

// Advice is a replica count with its reason.
type Advice struct {
	Recommended int // zero where the reason says that there is no count
	Current     int // zero where unknown
	Reason      Reason
}
