package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/eval"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval DIR",
		Short: "Measure detection on labelled recordings",
		Example: `  foreshock eval recordings
  foreshock eval recordings --methods foreshock --fit --runs
  foreshock eval recordings --every 15 --without requests,request_time`,
	}
	o := newOffline(cmd)
	cmd.Args = cobra.ExactArgs(1)
	cmd.Long = `Prints, as CSV, how well Foreshock, each of its detectors, the published methods
and their baselines do on every service under DIR. A service is either

  a directory of healthy recordings named train*, other recordings, and a
  runs.csv that labels those with file, cause, onset and failure; or

  NAME.train.csv and NAME.test.csv, tables of which the second has a label column.

The methods range and linear are Foreshock with the healthy mean, or a linear fit,
in the place of its three detectors.

If DIR instead holds recordings named NAME.jsonl.gz, each with a NAME.labels.json,
it is a fleet. Each is then replayed as it would be seen from install, and the
scorecard of docs/fleet.md is printed. Of the flags below, only --config, --methods
and --runs apply to it.`

	var options eval.Options
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Methods, "methods", nil, "`names` to measure (default all: "+strings.Join(eval.MethodNames(), ", ")+")")
	flags.IntVar(&options.Every, "every", 1, "keep one sample in `N`, as a slower scrape would")
	flags.BoolVar(&options.Live, "live", false, "skip training: replay each service's files together and learn on the way")
	flags.BoolVar(&options.Fit, "fit", false, "pick each service's threshold by F-score on its labelled runs; --runs shows it")
	without := flags.StringSlice("without", nil, "`features` to leave out of the recordings")
	perRun := flags.Bool("runs", false, "print a row for each run instead of totals")

	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		options.Settings, options.Input = o.config.Pipeline, o.config.Input
		if options.Every < 1 {
			return errors.New("--every must be at least 1")
		}
		if options.Without, err = featuresNamed(*without); err != nil {
			return err
		}
		if fleet := eval.FindFleet(args[0]); len(fleet) > 0 {
			return printFleet(cmd, fleet, options, *perRun)
		}
		reports, err := eval.Run(cmd.Context(), args[0], options, func(service string) { cmd.PrintErrln("Measuring", service) })
		if err != nil {
			return err
		}
		records := summaryRecords
		if *perRun {
			records = runRecords
		}
		return csv.NewWriter(cmd.OutOrStdout()).WriteAll(records(reports))
	}
	return cmd
}

func printFleet(cmd *cobra.Command, fleet eval.Fleet, options eval.Options, perRun bool) error {
	if options.Fit || options.Every > 1 || len(options.Without) > 0 {
		return errors.New("--fit, --every and --without do not apply to a fleet")
	}
	methods, cards, err := fleet.Score(cmd.Context(), options)
	if err != nil {
		return err
	}
	if !perRun {
		return csv.NewWriter(cmd.OutOrStdout()).WriteAll(scorecard.Table(methods, cards))
	}
	records := [][]string{{"method", "finding"}}
	for i, card := range cards {
		for _, line := range card.Findings(true) {
			records = append(records, []string{methods[i].Name, text(line)})
		}
	}
	return csv.NewWriter(cmd.OutOrStdout()).WriteAll(records)
}

func featuresNamed(names []string) (features []sample.Feature, err error) {
	known := map[string]sample.Feature{}
	for f := range sample.FeatureCount {
		known[f.String()] = f
	}
	for _, name := range names {
		f, ok := known[name]
		if !ok {
			return nil, fmt.Errorf("there is no feature %q; foreshock features lists those in a file", name)
		}
		features = append(features, f)
	}
	return features, nil
}

func summaryRecords(reports []*eval.Report) [][]string {
	records := [][]string{{
		"set", "method", "faults", "caught", "false_runs", "precision", "recall", "f_score", "lead_share", "lead_seconds",
		"cause_accuracy", "false_warnings_per_day", "exhaustion_error", "average_precision",
	}}
	for _, r := range reports {
		s := eval.Summarize(r.Outcomes)
		records = append(records, []string{
			text(r.Set), r.Method, strconv.Itoa(s.Faults), strconv.Itoa(s.Caught), strconv.Itoa(s.FalseRuns),
			figure(s.Precision), figure(s.Recall), figure(s.FScore), figure(s.LeadShare), figure(math.Round(s.LeadSeconds)),
			figure(float64(s.RightCause) / float64(s.Faults)), figure(s.FalsePerDay), figure(s.ForecastError), figure(s.AveragePrecision),
		})
	}
	return records
}

func runRecords(reports []*eval.Report) [][]string {
	records := [][]string{{
		"service", "method", "file", "scenario", "cause", "named", "lead_share", "lead_seconds",
		"false_warnings", "healthy_peak", "exhaustion_error", "average_precision", "threshold",
	}}
	for _, r := range reports {
		for i, o := range r.Outcomes {
			records = append(records, []string{
				text(o.Service), r.Method, text(o.File), text(o.Scenario), text(string(o.Cause)), string(o.Named),
				figure(o.LeadShare), figure(math.Round(o.LeadSeconds)), strconv.Itoa(o.FalseWarnings), figure(float64(o.HealthyPeak)),
				figure(eval.Summarize(r.Outcomes[i : i+1]).ForecastError), figure(o.AveragePrecision), figure(o.Threshold),
			})
		}
	}
	return records
}

// figure rounds to three decimals, and leaves blank what does not apply.
func figure(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return number(math.Round(x*1000) / 1000)
}
