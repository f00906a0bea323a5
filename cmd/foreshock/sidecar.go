package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/otelcol"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/distribution"
	"github.com/foreshock/foreshock/internal/input/promql"
)

func newSidecarCommand() *cobra.Command {
	var (
		cmd                            *cobra.Command
		plan                           = distribution.DefaultPlan()
		preset, models                 string
		prometheus, labels, httpConfig string
		history                        string
	)
	cmd = otelcol.NewCommand(distribution.Settings(version(), func() (map[string]any, error) {
		if prometheus != "" {
			span, err := model.ParseDuration(history)
			if err != nil {
				return nil, fmt.Errorf("--history is %q; it must be a duration such as 6h or 7d, or 0", history)
			}
			// The Collector would take a $ in a password or a pattern for a variable.
			literal := strings.NewReplacer("$", "$$").Replace
			plan.ReadFrom(map[string]any{
				"endpoint": literal(prometheus), "labels": literal(labels), "http_config_file": literal(httpConfig), "history": time.Duration(span).String(),
			})
		}
		plan.SkipBusyPorts(cmd.ErrOrStderr())
		plan.Connector["preset"] = preset
		if models != "" {
			plan.Connector["models"] = map[string]any{"directory": models}
		}
		return plan.Config()
	}))
	cmd.Short = "Warn before a JVM or container fails, and recommend replica counts"
	cmd.Long = `Foreshock learns from healthy metrics, warns before a JVM or container fails,
and recommends replica counts.

With no arguments it watches the JVMs on this machine, takes OTLP on
localhost:4317 and 4318, and serves its results on localhost:9464/metrics.
With --prometheus it watches what that server has instead.
With --config it is an OpenTelemetry Collector like any other.`
	cmd.Example = `  foreshock demo
  foreshock
  foreshock --prometheus http://prometheus:9090
  foreshock --set connectors.foreshock.replicas.sees_all=true
  foreshock --config gateway.yaml`

	flags := cmd.Flags()
	flags.StringVar(&plan.Metrics, "listen", plan.Metrics, "`address` to serve /metrics on")
	flags.StringVar(&models, "models", "", "`directory` to keep models in (default ~/.local/state/foreshock/models)")
	flags.StringVar(&preset, "preset", "default", presetUsage)
	flags.StringVar(&prometheus, "prometheus", "", "`URL` of a Prometheus, Thanos or VictoriaMetrics server to read metrics from")
	flags.StringVar(&history, "history", "24h", "`duration` of that server's history to learn from at start")
	flags.StringVar(&labels, "labels", "", labelsUsage)
	flags.StringVar(&httpConfig, "http-config", "", httpConfigUsage)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if os.Getenv("GOGC") == "" {
			go distribution.PaceGarbageCollection(cmd.Context())
		}
		for _, name := range []string{"history", "labels", "http-config"} {
			if flags.Changed(name) && prometheus == "" {
				return fmt.Errorf("--%s needs --prometheus URL", name)
			}
		}
		if flags.Changed("prometheus") {
			if err := promql.CheckAddress(prometheus); err != nil {
				return fmt.Errorf("--prometheus: %w", err)
			}
		}
		if !flags.Changed("config") {
			// The Collector takes any --set for the whole config, unless a --config comes with it.
			return flags.Set("config", distribution.BuiltIn)
		}
		for _, name := range []string{"listen", "models", "preset", "prometheus"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s changes the built-in config only; with --config, put the setting in that file or use --set", name)
			}
		}
		return nil
	}
	return cmd
}
