package foreshockjvmreceiver

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/metadata"
)

var (
	stateRead       = metric.WithAttributeSet(attribute.NewSet(attribute.String("state", "read")))
	stateUnreadable = metric.WithAttributeSet(attribute.NewSet(attribute.String("state", "unreadable")))
)

// telemetry is the receiver's account of itself. The controller counts points.
type telemetry struct{ *metadata.TelemetryBuilder }

func (t telemetry) scraped(ctx context.Context, targets []*target, took time.Duration) {
	var read, unreadable int64
	for _, target := range targets {
		if target.perf != nil {
			read++
		} else if target.problem != (problem{}) {
			unreadable++
		}
	}
	t.ForeshockJvmProcesses.Record(ctx, read, stateRead)
	t.ForeshockJvmProcesses.Record(ctx, unreadable, stateUnreadable)
	t.ForeshockJvmScrapeDuration.Record(ctx, took.Seconds())
}

func (t telemetry) failed(ctx context.Context, reason string) {
	t.ForeshockJvmReadFailures.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", reason)))
}
