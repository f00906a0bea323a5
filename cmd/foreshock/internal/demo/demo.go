// Package demo plays a recording through a real Collector and narrates what
// appears on its /metrics.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"go.opentelemetry.io/collector/otelcol"
	"golang.org/x/sync/errgroup"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/distribution"
)

// Options is what the command line decides.
type Options struct {
	Version string
	// Listen is the address to serve on. Empty means the usual one, or else any free port.
	Listen string
	// Open is called with the status page's URL once it is up, unless it is nil.
	Open func(url string)
}

// Run plays the demo and then serves its result until ctx ends.
func Run(ctx context.Context, out io.Writer, options Options) error {
	models, err := os.MkdirTemp("", "foreshock-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(models)

	plan := distribution.Plan{LogLevel: "error", Connector: map[string]any{
		"models":        map[string]any{"directory": models},
		"replicas":      map[string]any{"sees_all": true},
		"emit_interval": "25ms",
		"expire_after":  "8760h", // keeps the recording's last moment on show
	}}
	if plan.Metrics, err = metricsAddress(options.Listen); err != nil {
		return fmt.Errorf("cannot serve the demo; choose another address with --listen: %w", err)
	}
	if plan.OTLPHTTP, err = distribution.FreeAddress(anyPort); err != nil {
		return err
	}
	p := player{otlp: "http://" + plan.OTLPHTTP + "/v1/metrics", narrator: narrator{out: out, page: "http://" + plan.Metrics + "/"}}
	settings := distribution.Settings(options.Version, plan.Config)
	p.clock.install(&settings)
	settings.DisableGracefulShutdown = true // ctx carries the signals
	collector, err := otelcol.NewCollector(settings)
	if err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return collector.Run(running) })
	group.Go(func() error {
		if err := waitFor(running, func() (bool, error) { return collector.GetState() == otelcol.StateRunning, nil }); err != nil {
			return err
		}
		fmt.Fprintf(out, "Playing a recording of a search service's JVMs. Watch it on %s\n\n", p.plots())
		if options.Open != nil {
			options.Open(p.plots())
		}
		return p.play(running)
	})
	if err := group.Wait(); !errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return err
	}
	return nil
}

const anyPort = "localhost:0"

func metricsAddress(chosen string) (string, error) {
	if chosen != "" {
		return distribution.FreeAddress(chosen)
	}
	if address, err := distribution.FreeAddress(distribution.DefaultPlan().Metrics); err == nil {
		return address, nil
	}
	return distribution.FreeAddress(anyPort)
}
