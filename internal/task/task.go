// Package task holds the pipeline's slow work: loading, training and saving.
//
// The pipeline only queues it. The connector runs the tasks in the background
// and a replay runs them inline, and so the two share all other code.
package task

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/learning"
	"github.com/foreshock/foreshock/topology"
)

// Work is a kind of task.
type Work string

// The kinds of task.
const (
	Load  Work = "load"
	Save  Work = "save"
	Train Work = "train" // a group's model
	Fit   Work = "fit"   // a workload's regressor of demand
)

// Heavy reports whether the work counts against the CPU budget.
func (w Work) Heavy() bool { return w == Train || w == Fit }

// Steps is what a task does. Only Run may be slow, and only the others may touch the pipeline.
type Steps interface {
	// Prepare copies what Run needs, when the task leaves its queue.
	Prepare()
	Run(context.Context) error
	// Finish puts the outcome to use, given the error of Run.
	Finish(error)
	// Cancel takes the place of the other three, for a task that is dropped from its queue.
	Cancel()
}

// A modelSource is Steps that may load or train a model.
type modelSource interface{ Model() *learning.Model }

// Task is one piece of slow work. Call Run, and then Finish.
type Task struct {
	Work  Work
	Group topology.Group // whom it is for
	// After Run: the model that was loaded or trained, if any, and what went wrong.
	Model *learning.Model
	Err   error

	steps Steps
}

// Run does the work. The pipeline may be in use meanwhile.
func (t *Task) Run(ctx context.Context) {
	defer func() {
		// The host is someone's telemetry pipeline, which one odd workload must not end.
		if problem := recover(); problem != nil {
			t.Err = fmt.Errorf("panic: %v", problem)
		}
	}()
	t.Err = t.steps.Run(ctx)
	if source, ok := t.steps.(modelSource); ok {
		t.Model = source.Model()
	}
}

// Failure returns what went wrong, if that should end a replay. Too little to learn
// from and a refused model do not: a collector meets both, and goes on.
func (t *Task) Failure() error {
	if t.Err == nil || errors.Is(t.Err, detectors.ErrTooLittleData) || errors.Is(t.Err, detectors.ErrWorse) {
		return nil
	}
	return fmt.Errorf("%s: %w", t.Group, t.Err)
}

// Finish puts the outcome to use. The pipeline must not be in use meanwhile.
func (t *Task) Finish() { t.steps.Finish(t.Err) }

// ForDemand is the Group of a task that concerns a workload's replica advice.
func ForDemand(w topology.Workload) topology.Group {
	return topology.Group{Workload: w, Kind: topology.Replicas}
}

// Stagger gives each workload a number from 0 to 1 by which to put off periodic
// work. Workloads that began together would otherwise do it together for ever.
func Stagger(w topology.Workload) float64 {
	return float64(crc32.ChecksumIEEE([]byte(w.String()))) / math.MaxUint32
}
