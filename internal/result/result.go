// Package result holds what the pipeline says of entities and workloads. The
// emitted series, the status page and the commands all read these types.
package result

import (
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// Snapshot is everything that is current at one moment. Its entities are valid
// until the pipeline takes in more samples.
type Snapshot struct {
	Time      time.Time
	Entities  []*Entity
	Workloads []Workload
}

// State says that an entity is scored, or why it is not. Beside the constants
// there are "missing_" plus an input's name and "unreadable_" plus a reason.
type State string

// The states.
const (
	Scoring       State = "scoring"
	Learning      State = "learning"
	FillingWindow State = "filling_window" // it is new, restarted or back from a gap
	NoModel       State = "no_model"       // and learning is frozen
	NoFeatures    State = "no_features"    // it reports nothing that a model could watch
	Down          State = "down"           // it cannot be scraped, and its last warning stands
)

// Entity is the outcome of an entity's latest sample.
type Entity struct {
	ID    topology.Entity
	Node  string
	Time  time.Time
	State State

	// These are set while the state is Scoring.
	Score     float32
	Detectors [detectors.AlgorithmCount]float32
	Features  []Feature // the few behind a raised score, highest first

	// These need no model.
	Warning   verdict.Cause
	Urgent    bool // a person should be woken
	Forecasts []verdict.Forecast
	// NoHeapEvidence says that the old generation has yet to be collected, so
	// that the lack of a heap forecast means nothing.
	NoHeapEvidence bool
	Pressures      []Pressure // of a node
}

// Pressure says whether one resource of a node is overutilised.
type Pressure struct {
	Resource string
	Over     bool
}

// Soonest returns the seconds until the first resource runs out, if any is forecast to.
func (r *Entity) Soonest() (seconds float64, ok bool) {
	for _, f := range r.Forecasts {
		if !ok || f.Seconds < seconds {
			seconds, ok = f.Seconds, true
		}
	}
	return seconds, ok
}

// Feature is one input's part in a score.
type Feature struct {
	Name                      string
	Score, Observed, Expected float32
}

// Workload is the state of one workload.
type Workload struct {
	ID topology.Workload
	// Progress is how close its least advanced group is to having a model, from 0 to 1.
	Progress float64
	// Advice has no reason where the workload is not one that has replicas.
	Advice replicas.Advice
}
