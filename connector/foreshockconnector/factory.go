// Package foreshockconnector is the foreshock connector: JVM and container
// metrics go in, and anomaly scores, warnings and replica advice come out.
package foreshockconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"

	"github.com/foreshock/foreshock/connector/foreshockconnector/internal/metadata"
)

// NewFactory returns the factory of the foreshock connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(
		metadata.Type,
		defaultConfig,
		connector.WithMetricsToMetrics(create, metadata.MetricsToMetricsStability),
	)
}

func create(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Metrics) (connector.Metrics, error) {
	return &foreshock{
		config: cfg.(*Config), settings: set, next: next,
		wake: make(chan struct{}, 1), troubles: troubles{failed: map[trouble]time.Time{}},
	}, nil
}
