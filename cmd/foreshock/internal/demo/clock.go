package demo

import (
	"context"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/otelcol"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter"
)

// A clock is how far the recording has been played. Results are dated by it,
// so that the status page plots the recording's minutes and not the demo's
// seconds, and holds still at the end.
type clock struct{ now atomic.Uint64 }

func (c *clock) set(now time.Time) { c.now.Store(uint64(pcommon.NewTimestampFromTime(now))) }

// install puts the clock in front of the exporter that serves the results.
func (c *clock) install(settings *otelcol.CollectorSettings) {
	inner := foreshockprometheusexporter.NewFactory()
	create := func(ctx context.Context, set exporter.Settings, config component.Config) (exporter.Metrics, error) {
		e, err := inner.CreateMetrics(ctx, set, config)
		return dated{e, c}, err
	}
	others := settings.Factories
	settings.Factories = func() (otelcol.Factories, error) {
		factories, err := others()
		if err == nil {
			factories.Exporters[inner.Type()] = exporter.NewFactory(inner.Type(), inner.CreateDefaultConfig, exporter.WithMetrics(create, inner.MetricsStability()))
		}
		return factories, err
	}
}

type dated struct {
	exporter.Metrics
	clock *clock
}

func (d dated) ConsumeMetrics(ctx context.Context, md pmetric.Metrics) error {
	results := pmetric.NewMetrics()
	md.CopyTo(results)
	now := pcommon.Timestamp(d.clock.now.Load())
	for _, m := range results.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		for _, point := range m.Gauge().DataPoints().All() {
			point.SetTimestamp(now)
		}
	}
	return d.Metrics.ConsumeMetrics(ctx, results)
}
