package eval

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
)

// throughPipeline detects as the product does, with the settings adjusted.
func throughPipeline(adjust func(*config.Pipeline)) detectFunc {
	return func(ctx context.Context, s *service, o Options, threshold float64) ([][]moment, error) {
		settings := o.Settings
		settings.Threshold = threshold
		adjust(&settings)
		if o.Live {
			all := slices.Clone(s.train)
			for _, r := range s.runs {
				all = append(all, r.samples...)
			}
			slices.SortStableFunc(all, func(a, b sample.Sample) int { return a.Time.Compare(b.Time) })
			return replay(ctx, settings, nil, all, s.runs)
		}

		models, err := s.trained(ctx, settings)
		if err != nil {
			return nil, err
		}
		settings.Learning.Frozen = true
		var said [][]moment
		for i, r := range s.runs {
			one, err := replay(ctx, settings, models, r.samples, s.runs[i:i+1])
			if err != nil {
				return nil, err
			}
			said = append(said, one...)
		}
		return said, nil
	}
}

func replay(ctx context.Context, settings config.Pipeline, models pipeline.Models, samples []sample.Sample, runs []*run) ([][]moment, error) {
	p, said := pipeline.NewReplay(settings, nil), make([][]moment, len(runs))
	note := func(scored *result.Entity) {
		m := moment{at: scored.Time, score: scored.Score, warning: scored.Warning, exhaustion: math.NaN()}
		if seconds, ok := scored.Soonest(); ok {
			m.exhaustion = seconds
		}
		for i, r := range runs {
			if r.subject == scored.ID && !m.at.Before(r.samples[0].Time) && !m.at.After(r.samples[len(r.samples)-1].Time) {
				said[i] = append(said[i], m)
			}
		}
	}
	for i := range samples {
		p.Use(models, samples[i].Entity.Group)
		if _, err := p.Replay(ctx, sample.Batch{Samples: samples[i : i+1]}, note, (*task.Task).Failure); err != nil {
			return nil, err
		}
	}
	return said, nil
}

// trained returns the models of the service's healthy recordings.
func (s *service) trained(ctx context.Context, settings config.Pipeline) (pipeline.Models, error) {
	train, _ := s.models.LoadOrStore(settings.Preset, sync.OnceValues(func() (pipeline.Models, error) {
		trainer := pipeline.NewTrainer(settings)
		for i := range s.train {
			trainer.Observe(sample.Batch{Samples: s.train[i : i+1]})
		}
		return trainer.TrainInMemory(ctx, (*task.Task).Failure)
	}))
	return train.(func() (pipeline.Models, error))()
}
