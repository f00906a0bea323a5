// Package verdict decides whether a person should look at an entity. A score
// says that something is unusual; a warning also needs it to last and to be
// heading somewhere, and comes with a cause.
package verdict

import (
	"time"

	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// Cause is what a warning is about.
type Cause string

// The causes.
const (
	None        Cause = ""
	HeapLeak    Cause = "heap_leak"
	ClassLeak   Cause = "class_leak"
	NativeLeak  Cause = "native_leak"
	MemoryLeak  Cause = "memory_leak"  // of a container, whatever runs in it
	MemoryLimit Cause = "memory_limit" // a JVM's pools outgrow its container, with no leak
	FileLeak    Cause = "file_leak"
	ThreadLeak  Cause = "thread_leak" // threads pile up, neither stuck nor busy
	CPUSpin     Cause = "cpu_spin"
	Deadlock    Cause = "deadlock" // threads stuck, whatever the lock
	Slowdown    Cause = "slowdown" // more CPU per unit of work
	GCPressure  Cause = "gc_pressure"
	CrashLoop   Cause = "crash_loop"
	Unknown     Cause = "unknown"
)

// Settings is the pace at which an entity is taken to settle.
type Settings struct {
	// Settle is how long a young process must hold a new level before that
	// counts as its normal, and how long a stopped climb is still watched.
	Settle time.Duration
	// AdoptAfter is the same for a change in a process that had long been normal.
	AdoptAfter time.Duration
	Forecasts  bool
	// WarnAfter is how many samples in a row must argue for a warning. Zero
	// leaves that to the step.
	WarnAfter int
}

// Evidence is what is known of an entity after one sample.
type Evidence struct {
	Kind    topology.Kind
	Time    time.Time
	Tracker *signals.Tracker
	Habits  *Habits // of its workload
	// Deadlocked is the JVM's own finding, where it reports one.
	Deadlocked bool
	// Muted says that the entity gets no warnings, because its trouble shows on another.
	Muted bool

	// Resuming says that scoring is about to resume, after a gap or our own restart.
	Resuming bool
	Scored   bool
	Score    float32
	Findings [signals.Count]Finding
	// CustomScore is the highest score among the custom series. Nothing is known
	// of them, so any lasting anomaly counts.
	CustomScore float32
	AllCustom   bool // the model watches nothing else
	// Overload is the load over the highest that the model has seen.
	Overload  float32
	LoadKnown bool // CPU was scored against load
}

// Finding is the model's view of one signal. It is zero where there is none.
type Finding struct {
	Watched  bool
	Score    float32
	Expected float32
	Slack    float32 // the smallest rise that matters
	Peak     float32 // the highest healthy value
}

// Verdict is the decision on one sample.
type Verdict struct {
	Warning Cause
	// Onset is set when a warning begins: from then on the entity's samples
	// may have been unhealthy.
	Onset time.Time
	// Healthy says that the sample may be learned, and Novel that the model
	// does not describe it well.
	Healthy, Novel bool
	Forecasts      []Forecast // valid until the next decision
}
