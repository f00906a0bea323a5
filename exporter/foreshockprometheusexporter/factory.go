// Package foreshockprometheusexporter is the foreshock_prometheus exporter,
// which serves the foreshock connector's gauges on /metrics and draws them on a
// status page.
package foreshockprometheusexporter

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter/internal/metadata"
	"github.com/foreshock/foreshock/internal/status"
)

// NewFactory returns the factory of the foreshock_prometheus exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(
		metadata.Type,
		defaultConfig,
		exporter.WithMetrics(create, metadata.MetricsStability),
	)
}

func create(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Metrics, error) {
	config := cfg.(*Config)
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	s := &server{config: config, settings: set.TelemetrySettings, telemetry: telemetry, gauges: newGauges(config.ExpireAfter)}
	if config.Status.Enabled {
		s.board = status.NewBoard(config.Status.History, config.ExpireAfter)
	}
	return exporterhelper.NewMetrics(ctx, set, cfg, s.consume,
		exporterhelper.WithStart(s.start),
		exporterhelper.WithShutdown(s.shutdown),
		exporterhelper.WithCapabilities(consumer.Capabilities{MutatesData: false}),
	)
}
