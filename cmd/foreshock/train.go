package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --models DIR INPUT...",
		Short: "Train models on healthy recorded metrics",
		Long: `Trains a model for each workload in the input, all of which is taken to be
healthy, and replaces that workload's model in DIR.`,
		Example: `  foreshock train --models models last-week.jsonl.gz
  foreshock train --models models --exclude 2026-03-01T14:00..2026-03-01T16:30 http://prometheus:9090`,
	}
	o := newOffline(cmd).withPreset()
	models := cmd.Flags().String("models", "", "`directory` to write the models to")
	cmd.RunE = func(_ *cobra.Command, inputs []string) error {
		if *models == "" {
			return errors.New("say where the models go with --models DIR")
		}
		trainer := pipeline.NewTrainer(o.config.Pipeline)
		if err := o.read(inputs, func(batch sample.Batch) error {
			trainer.Observe(batch)
			return nil
		}); err != nil {
			return err
		}

		trained := 0
		err := trainer.Train(cmd.Context(), modelstore.New(modelstore.Directory(*models)), func(done *task.Task) error {
			switch {
			case errors.Is(done.Err, detectors.ErrTooLittleData):
				cmd.PrintErrf("Skipped %s: %v\n", done.Group, done.Err)
			case done.Err != nil:
				return fmt.Errorf("%s: %w", done.Group, done.Err)
			default:
				trained++
				cmd.PrintErrf("Trained %s on %d samples, %v apart\n", done.Group, done.Model.Samples, done.Model.Step)
			}
			return nil
		})
		if err == nil && trained == 0 {
			return errors.New("no workload had enough samples to train on; record for longer")
		}
		return err
	}
	return cmd
}
