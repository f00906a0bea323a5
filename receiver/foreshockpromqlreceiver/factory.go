// Package foreshockpromqlreceiver reads the series that Foreshock knows from an
// existing Prometheus, Thanos or VictoriaMetrics: their history, so that nobody
// waits for learning, and what is new.
package foreshockpromqlreceiver

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"

	"github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver/internal/metadata"
)

// NewFactory returns the factory of the foreshock_promql receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(metadata.Type, defaultConfig,
		receiver.WithMetrics(createMetrics, metadata.MetricsStability))
}

func createMetrics(_ context.Context, settings receiver.Settings, config component.Config, next consumer.Metrics) (receiver.Metrics, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{
		ReceiverID: settings.ID, Transport: "http", LongLivedCtx: true, ReceiverCreateSettings: settings,
	})
	if err != nil {
		return nil, err
	}
	return &poller{config: config.(*Config), settings: settings, out: outlet{report, next}}, nil
}
