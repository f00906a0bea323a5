package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

func newFeaturesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "features INPUT...",
		Short: "Show what is recognised in recorded metrics",
		Long: `Prints, as CSV, every feature of every entity in the input. A single scrape
gives levels; rates need two. Replica counts have no kind or entity.`,
		Example: "  curl -s localhost:8080/metrics | foreshock features -",
	}
	o := newOffline(cmd)
	facts := cmd.Flags().Bool("facts", false, "also print what is not a number, such as the release")
	cmd.RunE = func(_ *cobra.Command, inputs []string) error {
		out := newEntityTable(cmd.OutOrStdout(), "feature", "value")
		err := o.read(inputs, func(batch sample.Batch) error {
			for i := range batch.Samples {
				s := &batch.Samples[i]
				for f := range sample.FeatureCount {
					if s.Values.Has(f) {
						out.writeEntity(s.Time, s.Entity, f.String(), number(s.Values[f]))
					}
				}
				for _, custom := range s.Custom {
					if f, isBuiltIn := sample.FeatureNamed(custom.Name); !isBuiltIn || !s.Values.Has(f) {
						out.writeEntity(s.Time, s.Entity, text(custom.Name), number(custom.Value))
					}
				}
				for _, fact := range [][2]string{
					{"controller", s.Controller}, {"runs_in", s.RunsIn}, {"release", s.Release}, {"last_exit", s.LastExit}, {"problem", s.Problem},
				} {
					if fact[1] != "" && *facts {
						out.writeEntity(s.Time, s.Entity, fact[0], text(fact[1]))
					}
				}
			}
			for _, scale := range batch.Scales {
				workload := topology.Entity{Group: topology.Group{Workload: scale.Workload}}
				if scale.Desired >= 0 {
					out.writeEntity(scale.Time, workload, "replicas_desired", strconv.Itoa(scale.Desired))
				}
				if scale.Ready >= 0 {
					out.writeEntity(scale.Time, workload, "replicas_ready", strconv.Itoa(scale.Ready))
				}
			}
			return out.err()
		})
		if err != nil {
			return err
		}
		return out.flush()
	}
	return cmd
}
