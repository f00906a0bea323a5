// Command fleet simulates a fleet of JVM workloads, runs Foreshock on their
// metrics with default settings, and prints its scorecard. See docs/fleet.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"text/tabwriter"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
	"github.com/foreshock/foreshock/tools/lab/fleet/sim"
)

// fullFleet has over 2,000 healthy JVM-days and 100 faults.
const fullFleet = 55

type options struct {
	seed                         uint64
	workloads, only              int
	traces, methods              string
	samples, recordings, profile string
	days                         float64
	all                          bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		os.Exit(1)
	}
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("fleet", flag.ContinueOnError)
	flags.Uint64Var(&o.seed, "seed", 1, "decides the whole fleet")
	flags.IntVar(&o.workloads, "workloads", fullFleet, "how many to run; 12 have every cause")
	flags.IntVar(&o.only, "only", -1, "run only the workload of this `number`, from 0")
	flags.Float64Var(&o.days, "days", 28, "stop watching each workload after so many days")
	flags.StringVar(&o.traces, "traces", "", "`folder` of load traces, as CSV of time and demand (default made-up load)")
	flags.StringVar(&o.methods, "methods", "", "comma-separated `names` of the methods to run (default all)")
	flags.StringVar(&o.samples, "csv", "", "with -only, write each sample's features, result and truth to this `file`")
	flags.StringVar(&o.recordings, "record", "", "write recordings and labels for foreshock eval to this `folder`, and score nothing")
	flags.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this `file`")
	flags.BoolVar(&o.all, "all", false, "also list the faults that were caught and rightly named")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.workloads < 1 || o.days < 1:
		return o, errors.New("-workloads and -days must be at least 1")
	case o.samples != "" && (o.only < 0 || o.recordings != ""):
		return o, errors.New("-csv needs -only, and does not go with -record")
	}
	return o, nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	var traces []sim.Trace
	if o.traces != "" {
		if traces, err = sim.ReadTraces(ctx, o.traces); err != nil {
			return err
		}
	}
	fleet := sim.Fleet(o.seed, max(o.workloads, o.only+1), traces)
	if o.only >= 0 {
		fleet = fleet[o.only : o.only+1]
	}
	for _, w := range fleet {
		w.Shorten(o.days)
	}
	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if o.recordings != "" {
		return record(ctx, fleet, o.recordings)
	}
	return score(ctx, fleet, o, out)
}

func score(ctx context.Context, fleet []*sim.Workload, o options, out io.Writer) error {
	methods, err := scorecard.Methods(strings.FieldsFunc(o.methods, func(r rune) bool { return r == ',' })...)
	if err != nil {
		return err
	}
	cards, err := scorecard.Run(ctx, methods, config.DefaultPipeline(), len(fleet), func(ctx context.Context, i int, trial *scorecard.Trial) (*scorecard.Labels, error) {
		observe := func(batch sample.Batch) error { return trial.Observe(ctx, batch) }
		if o.samples != "" {
			return playToTable(fleet[i], trial, observe, o.samples)
		}
		return play(fleet[i], observe)
	})
	if err != nil {
		return err
	}

	// The baselines are there to be counted, and the first method to be mended.
	for _, line := range cards[0].Findings(o.all) {
		fmt.Fprintln(out, line)
	}
	return errors.Join(printTable(out, cards[0].ByCause()), printTable(out, transposed(scorecard.Table(methods, cards))))
}

// play simulates a workload, and passes on the samples that its metrics give.
func play(w *sim.Workload, observe func(sample.Batch) error) (*scorecard.Labels, error) {
	extractor := features.NewExtractor(config.Input{})
	labels, err := w.Run(func(md pmetric.Metrics) error { return observe(extractor.Add(md, time.Time{})) })
	if err != nil {
		return nil, err
	}
	return labels, observe(extractor.Flush())
}

func transposed(table [][]string) [][]string {
	columns := make([][]string, len(table[0]))
	for _, row := range table {
		for i, cell := range row {
			columns[i] = append(columns[i], cell)
		}
	}
	return columns
}

func printTable(out io.Writer, table [][]string) error {
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(aligned)
	for _, row := range table {
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	return aligned.Flush()
}
