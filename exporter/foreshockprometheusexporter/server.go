package foreshockprometheusexporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/confignet"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter/internal/metadata"
	"github.com/foreshock/foreshock/internal/status"
)

type server struct {
	config    *Config
	settings  component.TelemetrySettings
	telemetry *metadata.TelemetryBuilder
	gauges    *gauges
	board     *status.Board // nil with the status page off

	// Set by start.
	servers []*http.Server
	serving sync.WaitGroup
	hinted  sync.Once
}

func (s *server) start(ctx context.Context, host component.Host) error {
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed))
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.gauges, promhttp.HandlerOpts{DisableCompression: true}))
	if s.board != nil && s.config.Status.Endpoint == "" {
		s.board.Handle(mux, true)
		return s.serve(ctx, host, "/metrics and the status page", s.config.Server, compress(mux))
	}

	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><title>Foreshock</title><h1>Foreshock</h1><p><a href="metrics">Metrics</a>`)
	})
	if err := s.serve(ctx, host, "/metrics", s.config.Server, compress(mux)); err != nil || s.board == nil {
		return err
	}
	apart, config := http.NewServeMux(), s.config.Server
	config.NetAddr = confignet.AddrConfig{Endpoint: s.config.Status.Endpoint, Transport: confignet.TransportTypeTCP}
	s.board.Handle(apart, false)
	return s.serve(ctx, host, "the status page", config, compress(apart))
}

func (s *server) serve(ctx context.Context, host component.Host, what string, config confighttp.ServerConfig, handler http.Handler) error {
	server, err := config.ToServer(ctx, host.GetExtensions(), s.settings, handler)
	if err != nil {
		return err
	}
	listener, err := config.ToListener(ctx)
	if err != nil {
		return fmt.Errorf("cannot serve %s; choose another endpoint: %w", what, err)
	}

	s.servers = append(s.servers, server)
	s.settings.Logger.Info("Serving "+what, zap.Stringer("address", listener.Addr()))
	s.serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

func (s *server) consume(ctx context.Context, md pmetric.Metrics) error {
	now := time.Now()
	if s.board != nil {
		s.board.Update(md, now)
	}
	used, held := s.gauges.update(md, now)
	s.telemetry.ForeshockPrometheusSeries.Record(ctx, int64(held))
	if dropped := md.DataPointCount() - used; dropped > 0 {
		s.telemetry.ForeshockPrometheusDroppedPoints.Add(ctx, int64(dropped))
		s.hinted.Do(func() {
			s.settings.Logger.Warn("Dropping points that are no gauges. This exporter serves the foreshock connector's output; use the prometheus exporter for other metrics")
		})
	}
	return nil
}

// shutdown cuts off scrapes in progress, which the next one makes good.
func (s *server) shutdown(context.Context) error {
	defer s.serving.Wait()
	var errs []error
	for _, server := range s.servers {
		errs = append(errs, server.Close())
	}
	return errors.Join(errs...)
}
