package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
)

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [--show WHAT] [--models DIR] [--html FILE] INPUT...",
		Short: "Score recorded metrics",
		Long: `Prints, as CSV, what Foreshock would have said of each entity at each sample,
or with --show advice the replicas of each workload at each step. With --models
it scores with those models and leaves them unchanged. Without, it learns as it
would live. With --html it also draws the status page's plots in one file, which
needs no server or network.`,
		Example: `  foreshock replay --models models incident.jsonl.gz > scores.csv
  foreshock replay --show advice --from 2d http://prometheus:9090
  foreshock replay --html incident.html last-week/*.jsonl.gz`,
	}
	o := newOffline(cmd).withPreset()
	models := cmd.Flags().String("models", "", "`directory` of trained models")
	html := cmd.Flags().String("html", "", "`file` to write a report to; the CSV is then left out on a terminal")
	show := cmd.Flags().String("show", "scores", "the `table` to print: scores, or advice, for which the input must hold every replica")
	cmd.RunE = func(_ *cobra.Command, inputs []string) error {
		view, known := views[*show]
		if !known {
			return fmt.Errorf("--show is %q; it must be one of %q", *show, slices.Sorted(maps.Keys(views)))
		}
		settings := o.config.Pipeline
		settings.Replicas.SeesAll = settings.Replicas.SeesAll || view.seesAll
		settings.Learning.Frozen = *models != ""
		var store *modelstore.Store
		if *models != "" {
			stored, err := storedPreset(*models)
			if err != nil {
				return err
			}
			if o.preset != "" && settings.Preset != stored {
				return fmt.Errorf("the models in %s have the preset %s; drop --preset, or train with it", *models, stored)
			}
			settings.Preset, store = stored, modelstore.New(modelstore.Directory(*models))
		}

		p := pipeline.NewReplay(settings, store)
		report, err := newReportFile(*html, inputs, p)
		if err != nil {
			return err
		}
		csv := cmd.OutOrStdout()
		if report != nil && isTerminal(csv) {
			csv = io.Discard
		}
		out, each := view.open(csv, p)
		write := func(r *result.Entity) {
			each(r)
			report.note(r)
		}
		check := func(done *task.Task) error { return cmp.Or(done.Failure(), out.err()) }
		if err := o.read(inputs, func(batch sample.Batch) error {
			events, err := p.Replay(cmd.Context(), batch, write, check)
			report.step(events)
			return errors.Join(err, out.err())
		}); err != nil {
			return err
		}
		return errors.Join(out.flush(), report.save(cmd.ErrOrStderr()))
	}
	return cmd
}

// storedPreset returns the preset of the models in a directory. Reading them
// all also refuses a damaged one before any output.
func storedPreset(directory string) (found config.Preset, err error) {
	paths, err := modelFiles(directory)
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		of, err := presetOfFile(path)
		if err != nil {
			return "", err
		}
		if found != "" && of != found {
			return "", fmt.Errorf("%s holds models of both presets; keep them in separate directories", directory)
		}
		found = of
	}
	return found, nil
}

func presetOfFile(path string) (config.Preset, error) {
	content, err := modelstore.ReadFile(path)
	if err != nil {
		return "", err
	}
	if modelstore.IsMigrated(content) { // decoding it is a training, and only the default preset is migrated
		return config.DefaultPreset, nil
	}
	m, err := modelstore.DecodeModel(content)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return preset.Of(m.Detector), nil
}
