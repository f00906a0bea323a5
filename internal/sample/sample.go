// Package sample holds the types that pass from feature extraction to the
// engine.
package sample

import (
	"time"

	"github.com/foreshock/foreshock/topology"
)

// Sample is what one entity measured at one moment.
type Sample struct {
	Entity topology.Entity
	// Replica is the same for all entities of one pod, so that a JVM and its
	// container count once.
	Replica string
	Node    string    // empty where unknown
	Time    time.Time // rises strictly within an entity
	// Started is when the process began, zero where unknown. It moves on a
	// restart and at no other time.
	Started time.Time
	Values  Values
	Custom  []CustomValue // in order of name
	// Problem says why the entity could not be read, such as
	// "permission_denied". Such a sample has no values.
	Problem string
	// History says that it comes from a server's past, and is only to be learned from.
	History bool
}

// CustomValue is a reading of one of the user's own series.
type CustomValue struct {
	Name  string
	Value float64 // finite
}

// Scale is what the cluster says about a workload's replicas.
type Scale struct {
	Workload   topology.Workload
	Time       time.Time
	Controller string // Deployment, StatefulSet, DaemonSet or Job; empty where unknown
	Desired    int    // -1 where unknown
	Ready      int    // -1 where unknown
}

// Batch is what feature extraction hands to the engine.
type Batch struct {
	Samples []Sample
	Scales  []Scale
}
