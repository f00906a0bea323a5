// Package foreshockrouteprocessor regroups points under the resource attribute
// foreshock.route, so that a load balancer that hashes it sends all the metrics
// of a workload to one collector. It keeps no state and drops no point.
package foreshockrouteprocessor

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/foreshock/foreshock/processor/foreshockrouteprocessor/internal/metadata"
)

// Config is empty: there is nothing to set.
type Config struct{}

// NewFactory returns the factory of the foreshock_route processor.
func NewFactory() processor.Factory {
	return processor.NewFactory(metadata.Type, func() component.Config { return &Config{} },
		processor.WithMetrics(createMetrics, metadata.MetricsStability))
}

func createMetrics(ctx context.Context, settings processor.Settings, config component.Config, next consumer.Metrics) (processor.Metrics, error) {
	return processorhelper.NewMetrics(ctx, settings, config, next,
		func(_ context.Context, md pmetric.Metrics) (pmetric.Metrics, error) { return regroup(md), nil },
		processorhelper.WithCapabilities(consumer.Capabilities{MutatesData: true}))
}
