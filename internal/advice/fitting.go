package advice

import (
	"context"

	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/replicas"
)

// FitIfDue queues the fitting of a new regressor to the workload's demand, if it is time for one.
func (w *Workload) FitIfDue(tasks *task.Queue) {
	if !w.fitting && w.advice.Recommended > 0 && w.advisor.Due(&w.policy, task.Stagger(w.ID)) {
		w.fitting = true
		tasks.Add(task.Fit, task.ForDemand(w.ID), &fitting{workload: w})
	}
}

// fitting is the steps of that task.
type fitting struct {
	workload *Workload
	training *replicas.Training
	fitted   *replicas.Model
}

func (f *fitting) Prepare() { f.training = f.workload.advisor.BeginTraining(&f.workload.policy) }

func (f *fitting) Run(ctx context.Context) (err error) {
	f.fitted, err = f.training.Fit(ctx)
	return err
}

func (f *fitting) Finish(err error) {
	f.workload.fitting = false
	if err == nil {
		f.workload.advisor.Install(f.fitted)
	}
}

func (f *fitting) Cancel() { f.workload.fitting = false }
