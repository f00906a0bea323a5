// Package verdict decides whether a person should look at an entity, and whether
// one should be woken. A score says only that something is unusual. A warning
// needs one of the faults in faults.go to be evident, and to last.
package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// Settings is what the user can change of a verdict.
type Settings struct {
	// Settle is for how long a process counts as young, and for how long
	// something unusual is learned before it is held back.
	Settle time.Duration
	// AdoptAfter is when a change that is no known fault becomes normal.
	AdoptAfter time.Duration
	// Forecasts turns on forecasts, and the warnings that need no model.
	Forecasts bool
}

// Evidence is what is known of an entity after one sample.
type Evidence struct {
	Kind    topology.Kind
	Time    time.Time
	Values  *sample.Values
	Tracker *signals.Tracker
	Looping bool // it keeps restarting
	// Muted says that the entity's trouble shows on another, unless it is looping.
	Muted bool
	// IsPublished says that the entity is judged as the papers do.
	IsPublished bool

	// Of its group.
	Habits *Habits
	Peers  *signals.Levels // the median of the settled replicas of its release; nil with fewer than two

	// From the model.
	Resuming bool          // scoring is about to resume, after a gap or our own restart
	Known    time.Duration // how much time it has learned from; zero unless the sample was scored
	Findings [signals.Count]Finding
	// CustomScore is that of the custom series. Nothing is known of them, so any
	// lasting anomaly counts.
	CustomScore float32
}

// Finding is the model's view of one signal. It is zero where there is none.
type Finding struct {
	Watched  bool
	Score    float32
	Expected float32
	Peak     float32 // the highest healthy value
}

// Verdict is the decision on one sample.
type Verdict struct {
	Warning Cause
	// Urgent says that users are hurt now, or will be within about an hour.
	Urgent    bool
	Forecasts []Forecast // valid until the next decision

	// Healthy says that the sample may be learned, apart from the signals in
	// Withheld.
	Healthy  bool
	Withheld signals.Set
	// Onset is set when a warning begins: from then on the entity's samples
	// may have been unhealthy.
	Onset time.Time
}

// Forecast is when a resource runs out if its climb goes on.
type Forecast struct {
	Resource string
	Seconds  float64
}
