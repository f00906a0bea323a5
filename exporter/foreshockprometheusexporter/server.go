package foreshockprometheusexporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"
)

type server struct {
	config    *Config
	telemetry component.TelemetrySettings
	gauges    *gauges

	// Set by start.
	http    *http.Server
	serving sync.WaitGroup
	held    metric.Int64Gauge
	dropped metric.Int64Counter
	hinted  sync.Once
}

func (s *server) start(ctx context.Context, host component.Host) error {
	meter := s.telemetry.MeterProvider.Meter("github.com/foreshock/foreshock/exporter/foreshockprometheusexporter")
	var heldErr, droppedErr error
	s.held, heldErr = meter.Int64Gauge("otelcol_foreshock_prometheus_series",
		metric.WithUnit("{series}"), metric.WithDescription("Series being served."))
	s.dropped, droppedErr = meter.Int64Counter("otelcol_foreshock_prometheus_dropped_points",
		metric.WithUnit("{point}"), metric.WithDescription("Points that are no gauges or have no valid name."))
	registry := prometheus.NewRegistry()
	if err := errors.Join(heldErr, droppedErr, registry.Register(s.gauges)); err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorLog: zap.NewStdLog(s.telemetry.Logger), ErrorHandling: promhttp.ContinueOnError,
	}))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><title>Foreshock</title><h1>Foreshock</h1><p><a href="metrics">Metrics</a>`)
	})
	server, err := s.config.Server.ToServer(ctx, host.GetExtensions(), s.telemetry, mux)
	if err != nil {
		return err
	}
	listener, err := s.config.Server.ToListener(ctx)
	if err != nil {
		return fmt.Errorf("cannot serve /metrics; choose another endpoint: %w", err)
	}

	s.http = server
	s.telemetry.Logger.Info("Serving /metrics", zap.Stringer("address", listener.Addr()))
	s.serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

func (s *server) consume(ctx context.Context, md pmetric.Metrics) error {
	used, held := s.gauges.update(md, time.Now())
	s.held.Record(ctx, int64(held))
	if dropped := md.DataPointCount() - used; dropped > 0 {
		s.dropped.Add(ctx, int64(dropped))
		s.hinted.Do(func() {
			s.telemetry.Logger.Warn("Dropping points that are no gauges. This exporter serves the foreshock connector's output; use the prometheus exporter for other metrics")
		})
	}
	return nil
}

// shutdown cuts off scrapes in progress, which the next one makes good.
func (s *server) shutdown(context.Context) error {
	if s.http == nil {
		return nil
	}
	defer s.serving.Wait()
	return s.http.Close()
}
