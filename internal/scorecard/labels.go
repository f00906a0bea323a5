// Package scorecard judges what a pipeline said of a workload against labels
// of what really happened. docs/fleet.md defines its figures.
package scorecard

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// The endings of a labelled recording's two files.
const (
	LabelsSuffix    = ".labels.json"
	RecordingSuffix = ".jsonl.gz"
)

// Labels is the truth about one workload. Whatever no fault covers is healthy.
type Labels struct {
	About      string     `json:"about"` // names the workload in each finding
	Faults     []Fault    `json:"faults"`
	Activities []Activity `json:"activities,omitempty"`
}

// Fault is one thing that went wrong, on however many replicas.
type Fault struct {
	What string `json:"what"`
	// Causes has the true cause, and then any that the metrics cannot tell from it.
	Causes []string `json:"causes"`
	Spans  []Span   `json:"spans"`
}

// Span is the time for which one process had a fault.
type Span struct {
	Replica string    `json:"replica"` // an entity's name, up to any slash
	Onset   time.Time `json:"onset"`
	End     time.Time `json:"end"`
	// Failure is when its service ended, if it did.
	Failure time.Time `json:"failure,omitzero"`
}

// Activity is something harmless that went on. It explains findings and changes no figure.
type Activity struct {
	What    string    `json:"what"`
	Replica string    `json:"replica,omitempty"` // empty for all
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
}

// ReadLabels reads a file of Labels in JSON.
func ReadLabels(path string) (*Labels, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var l Labels
	if err := json.Unmarshal(content, &l); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, f := range l.Faults {
		flawed := func(s Span) bool {
			return s.Replica == "" || s.Onset.IsZero() || s.End.Before(s.Onset) || !s.Failure.IsZero() && !s.Failure.After(s.Onset)
		}
		if len(f.Causes) == 0 || len(f.Spans) == 0 || slices.ContainsFunc(f.Spans, flawed) {
			return nil, fmt.Errorf("%s: the fault %q needs causes, and spans that each have a replica and an onset before their end and failure", path, f.What)
		}
	}
	return &l, nil
}

// ReplicaOf returns what a JVM's name and its container's have in common.
func ReplicaOf(entity string) string {
	replica, _, _ := strings.Cut(entity, "/")
	return replica
}

// Period returns a fault's first onset, its first failure if it has one, and its last end.
func (f *Fault) Period() (onset, failure, end time.Time) {
	for _, s := range f.Spans {
		if onset.IsZero() || s.Onset.Before(onset) {
			onset = s.Onset
		}
		if failure.IsZero() || !s.Failure.IsZero() && s.Failure.Before(failure) {
			failure = s.Failure
		}
		if s.End.After(end) {
			end = s.End
		}
	}
	return onset, failure, end
}

// Doing lists what went on around a replica at some time from one moment to another.
func (l *Labels) Doing(replica string, from, to time.Time) (what []string) {
	note := func(text string, start, end time.Time) {
		if !start.After(to) && !end.Before(from) && !slices.Contains(what, text) {
			what = append(what, text)
		}
	}
	for _, f := range l.Faults {
		onset, _, end := f.Period()
		if own := slices.ContainsFunc(f.Spans, func(s Span) bool { return s.Replica == replica }); own {
			note(f.Causes[0], onset, end)
		} else {
			note(f.Causes[0]+" on another replica", onset, end)
		}
	}
	for _, a := range l.Activities {
		if a.Replica == "" || a.Replica == replica {
			note(a.What, a.Start, a.End)
		}
	}
	return what
}
