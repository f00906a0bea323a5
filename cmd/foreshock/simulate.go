package main

import (
	"encoding/csv"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/simulate"
	"github.com/foreshock/foreshock/internal/input/trace"
	"github.com/foreshock/foreshock/internal/sample"
)

func newSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate TRACE...",
		Short: "Compare replica advice with the Kubernetes autoscaler on a trace of demand",
		Long: `Plays the demand against a model of a Deployment, scaled by Foreshock's advice
and by the HPA at a range of targets, and prints each outcome as CSV. The row
hpa_same_cost is the HPA at the target where it uses as many pod-minutes as
Foreshock. Each policy sees only the load that it served. The first third of the
trace is for learning, and is not counted.

The TRACE is any INPUT. The demand is a table's column, or a workload's CPU.`,
		Example: "  foreshock simulate requests.csv\n  foreshock simulate --warm-up 90s --rollout 24h requests.csv",
	}
	o, options, flags := newOffline(cmd), simulate.DefaultOptions(), cmd.Flags()
	series := flags.String("series", "", "`name` of the column or workload, where there are several")
	flags.Float64Var(&options.Peak, "peak", options.Peak, "`replicas` that the trace's 99th percentile fills")
	flags.DurationVar(&options.StartUp, "start-up", options.StartUp, "time until a new replica serves")
	flags.DurationVar(&options.WarmUp, "warm-up", 0, "time for which it then spends half its CPU compiling")
	flags.DurationVar(&options.Rollout, "rollout", 0, "time between replacements of every replica")

	cmd.RunE = func(_ *cobra.Command, inputs []string) error {
		if err := options.Validate(); err != nil {
			return err
		}
		var recorder trace.Recorder
		if err := o.read(inputs, func(batch sample.Batch) error {
			recorder.Add(batch)
			return nil
		}); err != nil {
			return err
		}
		demand, err := recorder.Trace(*series)
		if err != nil {
			return err
		}
		settings := o.config.Pipeline.Replicas
		if flags.Changed("start-up") {
			settings.StartUp = options.StartUp
		}
		s, err := simulate.New(demand, options, settings)
		if err != nil {
			return err
		}
		return compareWithHPA(cmd, s)
	}
	return cmd
}

func compareWithHPA(cmd *cobra.Command, s *simulate.Simulation) error {
	var (
		ours, rival simulate.Outcome
		sweep       [14]simulate.Outcome // targets from 0.3 to 0.95
		group       errgroup.Group
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() (err error) {
		if ours, err = s.Foreshock(cmd.Context()); err == nil {
			rival = s.HPAAtCost(ours.PodMinutes)
		}
		return err
	})
	for i := range sweep {
		group.Go(func() error {
			sweep[i] = s.HPA(float64(30+5*i) / 100)
			return cmd.Context().Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	rows := [][]string{{"policy", "target", "pod_minutes", "unserved_ratio", "changes"}}
	add := func(policy string, o simulate.Outcome) {
		rows = append(rows, []string{policy, number(o.Target), number(o.PodMinutes), strconv.FormatFloat(o.Unserved, 'f', 10, 64), strconv.Itoa(o.Changes)})
	}
	add("foreshock", ours)
	add("hpa_same_cost", rival)
	for _, o := range sweep {
		add("hpa", o)
	}
	if err := csv.NewWriter(cmd.OutOrStdout()).WriteAll(rows); err != nil {
		return err
	}
	cmd.PrintErrf("Foreshock left %.3g%% of the load unserved, with %d changes. Closest in cost, the HPA left %.3g%%, with %d.\n",
		100*ours.Unserved, ours.Changes, 100*rival.Unserved, rival.Changes)
	return nil
}
