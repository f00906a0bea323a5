// Package foreshockjvmreceiver finds the HotSpot JVMs on a machine and reads
// their memory, garbage collection, threads and CPU, and their containers',
// with no agent or JVM flag. It emits what the OpenTelemetry Java agent would.
package foreshockjvmreceiver

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper/scraperhelper"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/metadata"
)

// NewFactory returns the factory of the foreshock_jvm receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(metadata.Type, defaultConfig, receiver.WithMetrics(createMetrics, metadata.MetricsStability))
}

func createMetrics(_ context.Context, settings receiver.Settings, config component.Config, next consumer.Metrics) (receiver.Metrics, error) {
	cfg := config.(*Config)
	s, err := newScraper(cfg, settings.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	controller, err := scraperhelper.NewMetricsController(&cfg.Controller, settings, next, scraperhelper.AddMetricsScraper(metadata.Type, s))
	if err != nil {
		return nil, err
	}
	return &stopsOnce{Metrics: controller}, nil
}

// stopsOnce makes a second Shutdown harmless. The controller's would panic.
type stopsOnce struct {
	receiver.Metrics
	once sync.Once
}

func (r *stopsOnce) Shutdown(ctx context.Context) (err error) {
	r.once.Do(func() { err = r.Metrics.Shutdown(ctx) })
	return err
}
