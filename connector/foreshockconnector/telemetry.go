package foreshockconnector

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/features"
)

// telemetry is the connector's account of itself, on the Collector's own metrics.
type telemetry struct {
	ingestTime, taskTime metric.Float64Histogram
	emitted              metric.Int64Counter
	observing            metric.Registration
}

func newTelemetry(provider metric.MeterProvider, read func() (stats features.Stats, waiting int)) (*telemetry, error) {
	const prefix = "otelcol_foreshock_"
	meter := provider.Meter("github.com/foreshock/foreshock/connector/foreshockconnector")
	durations := metric.WithExplicitBucketBoundaries(0.0001, 0.001, 0.01, 0.1, 1, 10)
	var (
		t                 telemetry
		accepted, skipped metric.Int64ObservableCounter
		entities, waiting metric.Int64ObservableGauge
		errs              [8]error
	)
	t.ingestTime, errs[0] = meter.Float64Histogram(prefix+"ingest_duration", metric.WithUnit("s"), durations,
		metric.WithDescription("Time taken to read and score one batch."))
	t.taskTime, errs[1] = meter.Float64Histogram(prefix+"task_duration", metric.WithUnit("s"), durations,
		metric.WithDescription("Time taken to load, train or save a model, by work and outcome."))
	t.emitted, errs[2] = meter.Int64Counter(prefix+"emitted_points", metric.WithUnit("{point}"),
		metric.WithDescription("Result points handed to the next component, by outcome."))
	accepted, errs[3] = meter.Int64ObservableCounter(prefix+"accepted_points", metric.WithUnit("{point}"),
		metric.WithDescription("Input points that were used."))
	skipped, errs[4] = meter.Int64ObservableCounter(prefix+"skipped_points", metric.WithUnit("{point}"),
		metric.WithDescription("Input points of known metrics that were not used, by reason."))
	entities, errs[5] = meter.Int64ObservableGauge(prefix+"entities", metric.WithUnit("{entity}"),
		metric.WithDescription("Entities that are being followed."))
	waiting, errs[6] = meter.Int64ObservableGauge(prefix+"waiting_tasks", metric.WithUnit("{task}"),
		metric.WithDescription("Models waiting to be loaded, trained or saved."))

	t.observing, errs[7] = meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		stats, tasks := read()
		o.ObserveInt64(accepted, int64(stats.Accepted))
		for reason, count := range stats.Skipped {
			o.ObserveInt64(skipped, int64(count), metric.WithAttributes(attribute.Stringer("reason", features.Reason(reason))))
		}
		o.ObserveInt64(entities, int64(stats.Entities))
		o.ObserveInt64(waiting, int64(tasks))
		return nil
	}, accepted, skipped, entities, waiting)
	return &t, errors.Join(errs[:]...)
}

func (t *telemetry) recordTask(ctx context.Context, task *engine.Task, took time.Duration) {
	t.taskTime.Record(ctx, took.Seconds(), outcome(failed(task)), metric.WithAttributes(attribute.String("work", string(task.Work))))
}

func (t *telemetry) close() error { return t.observing.Unregister() }

func outcome(failed bool) metric.MeasurementOption {
	if failed {
		return metric.WithAttributes(attribute.String("outcome", "failure"))
	}
	return metric.WithAttributes(attribute.String("outcome", "success"))
}
