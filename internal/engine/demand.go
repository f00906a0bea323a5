package engine

import (
	"context"
	"hash/crc32"
	"math"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
)

// Fit is the task that fits a workload's regressor.
const Fit Work = "fit"

// saveDemandEvery bounds the history that a crash can lose.
const saveDemandEvery = time.Hour

// scheduleWorkload queues whatever slow work a workload's advice is due for.
func (e *Engine) scheduleWorkload(w *workload) {
	// The first samples have no rates yet, and the stored count is most use then.
	if w.busy || (w.advice.Recommended == 0 && w.advice.Reason != replicas.NoData) {
		return
	}
	if e.store != nil && !w.recalled {
		w.recalled = true
		e.queue.push(e.loadDemandTask(w))
		return
	}
	if e.settings.Learning.Frozen || w.advice.Recommended == 0 {
		return
	}
	if !w.lasting && w.latest.Sub(w.first) >= e.settings.Learning.MinSpan {
		w.lasting, w.saved = true, w.first
	}
	stagger := float64(crc32.ChecksumIEEE([]byte(w.id.String()))) / math.MaxUint32
	switch {
	case w.advisor.Due(&w.policy, stagger):
		e.queue.push(w.fitTask())
	case e.store != nil && w.lasting && w.latest.Sub(w.saved).Hours() >= (1+stagger/2)*saveDemandEvery.Hours():
		e.queue.push(e.saveDemandTask(w))
	}
}

// checkpointWorkload queues the saving of what a workload's advisor has learned.
func (e *Engine) checkpointWorkload(w *workload) {
	if w.lasting && !w.busy && w.advised.After(w.saved) {
		e.queue.push(e.saveDemandTask(w))
	}
}

// demandKind stands where a group's key and log lines have the kind of entity.
const demandKind = "replicas"

func (w *workload) task(work Work) *Task {
	return &Task{Work: work, Group: sample.Group{Workload: w.id, Kind: demandKind}, busy: &w.busy}
}

func (w *workload) key() modelstore.Key {
	return modelstore.Key{Kind: demandKind, Namespace: w.id.Namespace, Workload: w.id.Name}
}

func (e *Engine) loadDemandTask(w *workload) *Task {
	t, key := w.task(Load), w.key()
	var stored *modelstore.Demand
	t.run = func(ctx context.Context) (err error) {
		stored, err = e.store.LoadDemand(ctx, key)
		return err
	}
	t.finish = func() {
		if stored == nil {
			return
		}
		w.advisor.Restore(&w.policy, stored.State, w.latest)
		w.lasting, w.saved = !e.settings.Learning.Frozen, w.first
	}
	return t
}

func (e *Engine) saveDemandTask(w *workload) *Task {
	t := w.task(Save)
	var snapshot *modelstore.Demand
	t.prepare = func() {
		snapshot, w.saved = &modelstore.Demand{Key: w.key(), State: w.advisor.State(&w.policy)}, w.advised
	}
	t.run = func(ctx context.Context) error { return e.store.SaveDemand(ctx, snapshot) }
	return t
}

func (w *workload) fitTask() *Task {
	t := w.task(Fit)
	var (
		lesson *replicas.Lesson
		fitted *replicas.Model
	)
	t.prepare = func() { lesson = w.advisor.Lesson(&w.policy) }
	t.run = func(ctx context.Context) (err error) {
		fitted, err = lesson.Fit(ctx)
		return err
	}
	t.finish = func() {
		if t.Err == nil {
			w.advisor.Install(fitted)
		}
	}
	return t
}
