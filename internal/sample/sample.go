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
	// Each of these is empty where unknown.
	Node       string
	Controller string // the kind of the pod's owner, such as "Deployment"; "Pod" if it has none
	RunsIn     string // the container that a JVM runs in, which need not be the one that it is scraped through
	LastExit   string // why the container last ended, such as "OOMKilled"
	// Host is where a JVM outside a pod runs. One that takes its place there may have another name.
	Host string
	// Release is the service's version, else its pods' revision, else its image,
	// else when the oldest of its processes started.
	Release string

	Time time.Time // rises strictly within an entity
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

// IsDown reports whether the sample says only that a JVM could not be scraped.
// It has its container's values, and none of its own.
func (s *Sample) IsDown() bool { return s.Values[Up] == 0 }

// CustomValue is a reading of one of the user's own series.
type CustomValue struct {
	Name  string
	Value float64 // finite
}

// Scale is what the cluster says about a workload's replicas.
type Scale struct {
	Workload   topology.Workload
	Time       time.Time
	Controller string // its kind, such as "Deployment"
	Desired    int    // -1 where unknown
	Ready      int    // -1 where unknown
}

// Batch is what feature extraction hands to the engine.
type Batch struct {
	Samples []Sample
	Scales  []Scale
}
