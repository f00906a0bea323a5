// Package sample holds the types that pass from feature extraction to the
// engine. It imports nothing from the project or the Collector.
package sample

import "time"

// Kind says what an entity is.
type Kind string

// The kinds of entity.
const (
	JVM       Kind = "jvm"
	Container Kind = "container"
	Node      Kind = "node"
	Custom    Kind = "custom"
)

// Workload names the replicas of one service, such as a Deployment's pods.
type Workload struct {
	Namespace string // empty where unknown
	Name      string
}

// String is "namespace/name", or the name alone.
func (w Workload) String() string {
	if w.Namespace == "" {
		return w.Name
	}
	return w.Namespace + "/" + w.Name
}

// Group is the entities of a workload that behave alike and so share a model.
type Group struct {
	Workload Workload
	Kind     Kind
	// Role is the container's name within its pod, where known: a proxy does
	// not behave like the application beside it.
	Role string
}

// Entity identifies one JVM, container, node or set of custom series.
type Entity struct {
	Group
	Name string // unique within the workload, across kinds
}

// Sample is what one entity measured at one moment.
type Sample struct {
	Entity Entity
	// Replica is the same for all entities of one pod, so that a JVM and its
	// container count once.
	Replica string
	Node    string    // empty where unknown
	Time    time.Time // rises strictly within an entity
	// Started is when the process began, zero where unknown. It moves on a
	// restart and at no other time.
	Started time.Time
	Values  Values
	Extra   []Extra // the user's own series, in order of name
	// Problem says why the entity could not be read, such as
	// "permission_denied". Such a sample has no values.
	Problem string
	// History says that it is being played from the past, to learn from.
	History bool
}

// Extra is a feature that the user named.
type Extra struct {
	Name  string
	Value float64 // finite
}

// Scale is what the cluster says about a workload's replicas.
type Scale struct {
	Workload   Workload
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
