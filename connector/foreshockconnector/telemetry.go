package foreshockconnector

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/foreshock/foreshock/connector/foreshockconnector/internal/metadata"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/task"
)

// startTelemetry sets up the metrics that metadata.yaml declares.
func (f *foreshock) startTelemetry() (err error) {
	if f.telemetry, err = metadata.NewTelemetryBuilder(f.settings.TelemetrySettings); err != nil {
		return err
	}
	return errors.Join(
		f.telemetry.RegisterForeshockAcceptedPointsCallback(f.observer(func(o metric.Int64Observer) {
			o.Observe(int64(f.extractor.Stats().Accepted))
		})),
		f.telemetry.RegisterForeshockSkippedPointsCallback(f.observer(func(o metric.Int64Observer) {
			for reason, count := range f.extractor.Stats().Skipped {
				o.Observe(int64(count), metric.WithAttributes(attribute.Stringer("reason", features.Reason(reason))))
			}
		})),
		f.telemetry.RegisterForeshockEntitiesCallback(f.observer(func(o metric.Int64Observer) {
			o.Observe(int64(f.extractor.Stats().Entities))
		})),
		f.telemetry.RegisterForeshockWaitingTasksCallback(f.observer(func(o metric.Int64Observer) {
			o.Observe(int64(f.pipeline.Tasks.Len()))
		})),
	)
}

// observer returns a callback that reads under the lock.
func (f *foreshock) observer(read func(metric.Int64Observer)) metric.Int64Callback {
	return func(_ context.Context, o metric.Int64Observer) error {
		return f.locked(func(time.Time) { read(o) })
	}
}

func (f *foreshock) recordTask(ctx context.Context, done *task.Task, took time.Duration) {
	f.telemetry.ForeshockTaskDuration.Record(ctx, took.Seconds(), outcome(failed(done)), metric.WithAttributes(attribute.String("work", string(done.Work))))
}

func outcome(failed bool) metric.MeasurementOption {
	if failed {
		return metric.WithAttributes(attribute.String("outcome", "failure"))
	}
	return metric.WithAttributes(attribute.String("outcome", "success"))
}
