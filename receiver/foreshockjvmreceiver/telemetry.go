package foreshockjvmreceiver

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

var (
	stateRead       = metric.WithAttributeSet(attribute.NewSet(attribute.String("state", "read")))
	stateUnreadable = metric.WithAttributeSet(attribute.NewSet(attribute.String("state", "unreadable")))
)

// telemetry is the receiver's account of itself. The controller counts points.
type telemetry struct {
	jvms     metric.Int64Gauge
	failures metric.Int64Counter
	duration metric.Float64Histogram
}

func newTelemetry(meter metric.Meter) (*telemetry, error) {
	jvms, jvmsErr := meter.Int64Gauge("otelcol_foreshock_jvm_processes",
		metric.WithUnit("{process}"), metric.WithDescription("JVMs that are watched, by whether they can be read."))
	failures, failuresErr := meter.Int64Counter("otelcol_foreshock_jvm_read_failures",
		metric.WithUnit("{failure}"), metric.WithDescription("Attempts to read a JVM that failed, by reason."))
	duration, durationErr := meter.Float64Histogram("otelcol_foreshock_jvm_scrape_duration",
		metric.WithUnit("s"), metric.WithDescription("Time taken to read all JVMs, and to look for new ones when that is due."),
		metric.WithExplicitBucketBoundaries(0.0001, 0.001, 0.01, 0.1, 1))
	return &telemetry{jvms, failures, duration}, errors.Join(jvmsErr, failuresErr, durationErr)
}

func (t *telemetry) scraped(ctx context.Context, targets []*target, took time.Duration) {
	var read, unreadable int64
	for _, target := range targets {
		if target.perf != nil {
			read++
		} else if target.problem != (problem{}) {
			unreadable++
		}
	}
	t.jvms.Record(ctx, read, stateRead)
	t.jvms.Record(ctx, unreadable, stateUnreadable)
	t.duration.Record(ctx, took.Seconds())
}

func (t *telemetry) failed(ctx context.Context, reason string) {
	t.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", reason)))
}
