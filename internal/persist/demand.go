package persist

import (
	"cmp"
	"context"
	"time"

	"github.com/foreshock/foreshock/internal/advice"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
)

// Demand looks after the file of what one workload's advice rests on.
type Demand struct {
	state
	settings *Settings
	workload *advice.Workload

	// isService says that it has had a count after learning.min_lifetime, in
	// this run or an earlier one. Until then it is not worth a file.
	isService  bool
	savedAt    time.Time // of the advice that was last saved, by the data's clock
	savedCount int
	// ahead is stored demand from a time that the history being played has yet to reach.
	ahead *replicas.State
}

// NewDemand reads nothing yet, since many workloads get no advice.
func NewDemand(settings *Settings, w *advice.Workload) *Demand {
	return &Demand{state: settings.initialState(), settings: settings, workload: w}
}

// AfterRound queues what a round of one of the workload's groups has made due. The advice must have been renewed.
func (d *Demand) AfterRound(r *engine.Round) {
	if !r.GapSince.IsZero() || r.HistoryEnded { // another collector may have had the workload meanwhile
		d.try(gapSeen)
	}
	latest, at := d.workload.Latest()
	if d.ahead != nil && !d.ahead.Measured.After(at) {
		d.workload.Resume(d.ahead)
		d.ahead = nil
	}
	hasCount := latest.Recommended > 0
	d.isService = d.isService || (hasCount && at.Sub(d.workload.FirstSampleAt()) >= d.settings.Learning.MinLifetime)
	// The first samples have no rates yet, and the stored count is of most use then.
	mayHaveFile := hasCount || latest.Reason == replicas.NoData || d.isService
	if mayHaveFile && d.try(queueLoad) {
		d.settings.Tasks.Add(task.Load, task.ForDemand(d.workload.ID), &demandLoad{owner: d})
	} else if hasCount && d.isService && d.saveIsDue(latest, at) {
		d.save()
	}
}

// saveIsDue saves about hourly, which bounds what a crash can lose. A count
// above the present one is saved at once and kept fresh, since a collector
// without it would hold on to the present one. That is state rather than
// learning, so it is saved even when learning is frozen.
func (d *Demand) saveIsDue(latest replicas.Advice, at time.Time) bool {
	const unmet, usual = 3 * time.Minute, time.Hour
	since := at.Sub(cmp.Or(d.savedAt, d.workload.FirstSampleAt()))
	if latest.Recommended > latest.Current {
		return latest.Recommended > d.savedCount || since >= unmet
	}
	return !d.settings.Learning.Frozen && since.Hours() >= (1+task.Stagger(d.workload.ID)/2)*usual.Hours()
}

// Flush saves what has been learned since the last save, if the state allows.
func (d *Demand) Flush() {
	if _, at := d.workload.Latest(); d.isService && !d.settings.Learning.Frozen && at.After(d.savedAt) {
		d.save()
	}
}

func (d *Demand) save() {
	if d.try(queueSave) {
		d.settings.Tasks.Add(task.Save, task.ForDemand(d.workload.ID), &demandSave{owner: d})
	}
}

type demandLoad struct {
	owner *Demand
	found *modelstore.Demand
}

func (*demandLoad) Prepare() {}

func (l *demandLoad) Run(ctx context.Context) (err error) {
	l.found, err = l.owner.settings.Store.LoadDemand(ctx, l.owner.workload.ID)
	return err
}

func (l *demandLoad) Finish(error) {
	d := l.owner
	if l.found != nil {
		d.workload.Resume(l.found.State)
		d.isService, d.ahead = true, nil
		if _, at := d.workload.Latest(); l.found.State.Measured.After(at) && d.settings.Access != Replay {
			d.ahead = l.found.State
		}
	}
	d.try(d.settings.afterLoad())
}

func (l *demandLoad) Cancel() { l.owner.try(taskCancelled) }

type demandSave struct {
	owner    *Demand
	snapshot *replicas.State // nil if the workload has fallen behind since the task was queued
}

func (s *demandSave) Prepare() {
	d := s.owner
	if d.state == interrupted {
		return
	}
	latest, at := d.workload.Latest()
	s.snapshot, d.savedAt, d.savedCount = d.workload.State(), at, latest.Recommended
}

func (s *demandSave) Run(ctx context.Context) error {
	if s.snapshot == nil {
		return nil
	}
	d := s.owner
	err := d.settings.Store.SaveDemand(ctx, &modelstore.Demand{Workload: d.workload.ID, State: s.snapshot})
	return saveError(err, d.settings.Learning.Frozen)
}

func (s *demandSave) Finish(error) { s.owner.try(taskDone) }
func (s *demandSave) Cancel()      { s.owner.try(taskCancelled) }
