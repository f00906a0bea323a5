package main

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/distribution"
	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
)

const (
	presetUsage = "`form` of the detectors: default, or published for the papers' settings"
	inputHelp   = `

An INPUT is OTLP JSON, Prometheus text, a saved answer of Prometheus' query API
or a CSV table such as Grafana exports, gzipped or not; - for standard input; or
the URL of a Prometheus server. Several are merged in time order. A time is
written 2026-03-01T14:00, in UTC unless it has an offset, or as how long ago it
was: 36h, 7d.`
	httpConfigUsage = "`file` with the Prometheus server's authentication and TLS settings, in Prometheus' http_config format"
	labelsUsage     = "label `matchers` that narrow what is read from Prometheus, as in cluster=\"eu\""
)

// offline is what the commands that read files share: the connector's own
// settings, so that they see the data as the live pipeline would.
type offline struct {
	cmd        *cobra.Command
	configFile string
	preset     string
	config     *foreshockconnector.Config

	from, to string
	exclude  []string
	options  input.Options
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
	cmd.Flags().StringVar(&o.from, "from", "", "leave out what is before this `time` (default for a server: 7d before --to)")
	cmd.Flags().StringVar(&o.to, "to", "", "leave out what is after this `time`")
	cmd.Flags().StringArrayVar(&o.exclude, "exclude", nil, "leave out the period `FROM..TO`, such as an incident; may be repeated")
	cmd.Flags().StringVar(&o.options.Labels, "labels", "", labelsUsage)
	cmd.Flags().StringVar(&o.options.HTTPConfigFile, "http-config", "", httpConfigUsage)
	return o
}

func (o *offline) withPreset() *offline {
	o.cmd.Flags().StringVar(&o.preset, "preset", "", presetUsage)
	return o
}

func (o *offline) configure() error {
	o.config = foreshockconnector.NewFactory().CreateDefaultConfig().(*foreshockconnector.Config)
	if o.configFile != "" {
		if err := distribution.ReadConnectorConfig(o.cmd.Context(), o.configFile, o.config); err != nil {
			return err
		}
	}
	if o.preset != "" {
		o.config.Pipeline.Preset = config.Preset(o.preset)
	}
	return errors.Join(confmap.Validate(o.config), o.parsePeriods())
}

func (o *offline) parsePeriods() (err error) {
	now := time.Now()
	if o.options.Within, err = input.NewPeriod(o.from, o.to, now); err != nil {
		return fmt.Errorf("--from and --to: %w", err)
	}
	for _, text := range o.exclude {
		period, err := input.ParsePeriod(text, now)
		if err != nil {
			return fmt.Errorf("--exclude: %w", err)
		}
		o.options.Except = append(o.options.Except, period)
	}
	return nil
}

// progress returns a function that says now and then how far a long read has come.
func (o *offline) progress() func(done float64) {
	var mu sync.Mutex
	said := time.Now()
	return func(done float64) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(said) > 5*time.Second {
			said = time.Now()
			o.cmd.PrintErrf("Read %.0f%% of the server's history\n", 100*done)
		}
	}
}

// read streams the inputs to emit, and accounts for what it could not use.
func (o *offline) read(inputs []string, emit func(sample.Batch) error) error {
	samples := 0
	o.options.Features, o.options.Progress = o.config.Input, o.progress()
	var notes []string
	o.options.Note = func(text string) { notes = append(notes, text) }
	ctx, endProgress := showProgress(o.cmd, inputs)
	stats, err := o.options.Read(ctx, inputs, func(batch sample.Batch) error {
		samples += len(batch.Samples) + len(batch.Scales)
		return emit(batch)
	})
	endProgress()
	for _, text := range notes {
		o.cmd.PrintErrln(text)
	}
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
	if samples == 0 && (o.from != "" || o.to != "" || len(o.exclude) > 0) {
		return errors.New("found nothing in the period that --from, --to and --exclude leave")
	}
	if samples == 0 {
		return errors.New("found no JVM, container, node or table column in the input; docs/inputs.md lists the metrics that are recognised")
	}
	return nil
}
