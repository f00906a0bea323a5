package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/otelcol"

	"github.com/foreshock/foreshock/internal/sidecar"
)

func newSidecarCommand() *cobra.Command {
	var (
		cmd            *cobra.Command
		plan           = sidecar.DefaultPlan()
		preset, models string
	)
	cmd = otelcol.NewCommand(sidecar.Settings(version(), func() (map[string]any, error) {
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
With --config it is an OpenTelemetry Collector like any other.`
	cmd.Example = `  foreshock demo
  foreshock
  foreshock --set connectors.foreshock.replicas.sees_all=true
  foreshock --config gateway.yaml`

	flags := cmd.Flags()
	flags.StringVar(&plan.Metrics, "listen", plan.Metrics, "`address` to serve /metrics on")
	flags.StringVar(&models, "models", "", "`directory` to keep models in (default ~/.local/state/foreshock/models)")
	flags.StringVar(&preset, "preset", "default", presetUsage)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("config") {
			// The Collector takes any --set for the whole config, unless a --config comes with it.
			return flags.Set("config", sidecar.BuiltIn)
		}
		for _, name := range []string{"listen", "models", "preset"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s changes the built-in config only; with --config, put the setting in that file or use --set", name)
			}
		}
		return nil
	}
	return cmd
}
