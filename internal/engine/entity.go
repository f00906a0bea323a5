package engine

import (
	"cmp"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Entity is what is kept of one JVM, container, node or custom entity.
type Entity struct {
	// What its latest sample came to.
	Result result.Entity
	Health Health
	Seen   time.Time // when that arrived

	// From that sample.
	Replica    string
	Controller string
	Values     sample.Values
	Custom     []sample.CustomValue
	runsIn     string
	problem    string
	isHistory  bool
	isDown     bool
	answered   time.Time // of the latest sample in which it was not down

	Process
	announced   verdict.Cause // the warning as the latest event left it, in this run or the one before
	restarts    verdict.Restarts
	lineage     lineage
	utilization *utilization   // nil unless it is a node
	waiting     *sample.Sample // its next sample, while Observe runs
}

// Process is the part of an entity that a restart wipes out.
type Process struct {
	Started time.Time
	Tracker *signals.Tracker
	Window  Window

	judge    verdict.Judge
	smoother detectors.Smoother
	streak   streak
}

// observe takes in a sample. row is a buffer.
func (ent *Entity) observe(s *sample.Sample, schema *signals.Schema, warmUp time.Duration, row *[]float32) {
	v := &s.Values
	// Where no start was known, only one since the last sample is news.
	restarted := ent.Tracker != nil && s.Started.After(cmp.Or(ent.Started, ent.answered))
	// The count and the start time tell of the same restart, seldom in the same sample.
	if v[sample.Restarts] > ent.Values[sample.Restarts] || (restarted && !v.Has(sample.Restarts)) {
		ent.restarts.Add(s.Time)
	}
	if restarted || ent.Tracker == nil {
		ent.Process = Process{Tracker: signals.NewTracker(s, warmUp)}
	}
	ent.Started, ent.Replica, ent.problem, ent.isHistory = s.Started, s.Replica, s.Problem, s.History
	ent.Result.Time, ent.Result.Node = s.Time, s.Node
	ent.Controller, ent.runsIn, ent.isDown = s.Controller, s.RunsIn, s.IsDown()
	ent.Values, ent.Custom = s.Values, append(ent.Custom[:0], s.Custom...)
	if s.Problem != "" { // what looked like restarts may have been several processes
		ent.restarts = verdict.Restarts{}
	}
	if ent.isDown {
		return
	}
	ent.answered = s.Time

	follows := ent.Tracker.Observe(s)
	ready := ent.Tracker.Ready() && s.Problem == ""
	if !follows || !ready {
		ent.Window.length, ent.streak.rows = 0, 0
	}
	if ready {
		*row = schema.Row(*row, ent.Tracker, s)
		ent.Window.add(s.Time, *row)
	}
}
