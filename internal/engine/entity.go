package engine

import (
	"math"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/verdict"
)

// entity is what is kept of one JVM, container, node or custom entity.
type entity struct {
	process

	result   Result
	replica  string
	problem  string
	seen     time.Time      // when its latest sample arrived
	pending  *sample.Sample // its next, while Observe runs
	past     bool           // its latest sample is history, to be learned from and not reported
	restarts verdict.Restarts

	node *node // nil for other kinds

	// From the latest sample.
	values sample.Values
	extra  []sample.Extra
}

// process is the part of an entity that a restart wipes out.
type process struct {
	started time.Time
	tracker *signals.Tracker
	judge   verdict.Judge
	echo    detectors.Echo
	history history
	// unlearned counts the newest rows that are healthy and not yet in memory.
	unlearned int
	novel     bool // one of them is unlike what the model knows
}

// observe takes in a sample. row is scratch space.
func (ent *entity) observe(s *sample.Sample, schema *signals.Schema, warmUp time.Duration, row *[]float32) {
	v := &s.Values
	restarted := !ent.started.IsZero() && s.Started.After(ent.started)
	// The count and the start time tell of the same restart, seldom in the same sample.
	if v[sample.Restarts] > ent.values[sample.Restarts] || (restarted && !v.Has(sample.Restarts)) {
		ent.restarts.Add(s.Time)
	}
	if restarted || ent.tracker == nil {
		ent.process = process{tracker: signals.NewTracker(s, warmUp)}
	}
	ent.started, ent.replica, ent.problem = s.Started, s.Replica, s.Problem
	ent.result.Time, ent.result.Node, ent.past = s.Time, s.Node, s.History
	ent.values, ent.extra = s.Values, append(ent.extra[:0], s.Extra...)

	follows := ent.tracker.Observe(s)
	ready := ent.tracker.Ready() && s.Problem == ""
	if !follows || !ready {
		ent.history.length, ent.unlearned = 0, 0
	}
	if ready {
		*row = schema.Row(*row, ent.tracker, s)
		ent.history.add(s.Time, *row)
	}
}

// visible reports whether the entity has been heard from lately enough to be reported.
func (ent *entity) visible(now time.Time, expireAfter, groupStep time.Duration) bool {
	if expireAfter == 0 {
		const missedSteps, shortest, longestStep = 4, 5 * time.Second, 5 * time.Minute
		expireAfter = longestStep + shortest
		if step := max(ent.tracker.Pace.Step(), groupStep); step > 0 {
			expireAfter = max(missedSteps*step, shortest)
		}
	}
	return now.Sub(ent.seen) <= expireAfter
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func fromSeconds(s float64) time.Time { return time.UnixMilli(int64(math.Round(s * 1000))).UTC() }

func absent(x float32) bool { return math.IsNaN(float64(x)) }
