package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/sidecar"
)

const (
	presetUsage = "`form` of the detectors: default, or published for the papers' settings"
	inputHelp   = `

An INPUT is OTLP JSON, Prometheus text or a CSV table, gzipped or not, or - for
standard input. Several are merged in time order.`
)

// offline is what the commands that read files share: the connector's own
// settings, so that they see the data as the live pipeline would.
type offline struct {
	cmd        *cobra.Command
	configFile string
	preset     string
	config     *foreshockconnector.Config
}

func newOffline(cmd *cobra.Command) *offline {
	o := &offline{cmd: cmd}
	cmd.Long += inputHelp
	cmd.Args = func(_ *cobra.Command, inputs []string) error {
		if len(inputs) == 0 {
			return fmt.Errorf("name at least one INPUT; see foreshock %s --help", cmd.Name())
		}
		return nil
	}
	cmd.PreRunE = func(*cobra.Command, []string) error { return o.configure() }
	cmd.Flags().StringVar(&o.configFile, "config", "", "Collector config `file` whose foreshock connector's settings to use")
	return o
}

func (o *offline) withPreset() *offline {
	o.cmd.Flags().StringVar(&o.preset, "preset", "", presetUsage)
	return o
}

func (o *offline) configure() error {
	o.config = foreshockconnector.NewFactory().CreateDefaultConfig().(*foreshockconnector.Config)
	if o.configFile != "" {
		if err := sidecar.ReadConnectorConfig(o.cmd.Context(), o.configFile, o.config); err != nil {
			return err
		}
	}
	if o.preset != "" {
		o.config.Engine.Preset = engine.Preset(o.preset)
	}
	return confmap.Validate(o.config)
}

// read streams the inputs to emit, and accounts for what it could not use.
func (o *offline) read(inputs []string, emit func(sample.Batch) error) error {
	samples := 0
	stats, err := input.Read(o.cmd.Context(), inputs, o.config.Input, func(batch sample.Batch) error {
		samples += len(batch.Samples) + len(batch.Scales)
		return emit(batch)
	})
	if err != nil {
		return err
	}
	var skipped []string
	for reason, count := range stats.Skipped {
		// A pool with no limit, or one that has yet to be collected, is nothing to report.
		if count > 0 && features.Reason(reason) != features.Undefined {
			skipped = append(skipped, fmt.Sprintf("%d %v", count, features.Reason(reason)))
		}
	}
	if len(skipped) > 0 {
		o.cmd.PrintErrln("Skipped points:", strings.Join(skipped, ", "))
	}
	if samples == 0 {
		return errors.New("found no JVM, container, node or table column in the input; docs/inputs.md lists the metrics that are recognised")
	}
	return nil
}

func describe(g sample.Group) string {
	if g.Role != "" {
		return fmt.Sprintf("%s %v (%s)", g.Kind, g.Workload, g.Role)
	}
	return fmt.Sprintf("%s %v", g.Kind, g.Workload)
}
