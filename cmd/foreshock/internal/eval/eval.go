// Package eval measures detection on labelled recordings, through the same
// pipeline that runs live, beside the published methods and their baselines.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/sample"
)

// Options says what to measure.
type Options struct {
	Settings config.Pipeline
	Input    config.Input
	Methods  []string // empty means all
	// Every keeps one sample in so many, as a slower scrape would.
	Every   int
	Without []sample.Feature // left out of the recordings
	// Live has no training step: a service's files are replayed together, in
	// time order, and learned from as they come.
	Live bool
	// Fit picks each method's threshold by its F-score on the labelled runs.
	Fit bool
}

// Report is one method's outcomes on one set of recordings.
type Report struct {
	Set, Method string
	Outcomes    []Outcome
}

// Run measures every method on every recording under dir. It calls progress
// with each service's name before it starts on it.
func Run(ctx context.Context, dir string, o Options, progress func(service string)) ([]*Report, error) {
	chosen, err := chooseMethods(o)
	if err != nil {
		return nil, err
	}
	sources, err := discover(dir)
	if err != nil {
		return nil, err
	}
	var reports []*Report
	for _, source := range sources {
		progress(source.name)
		s, err := source.load(ctx, o)
		if err != nil {
			return nil, err
		}
		measured, err := measureAll(ctx, chosen, s, o)
		if err != nil {
			return nil, err
		}
		for i, m := range chosen {
			outcomes := measured[i]
			if len(outcomes) == 0 {
				continue
			}
			at := slices.IndexFunc(reports, func(r *Report) bool { return r.Set == source.set && r.Method == m.name })
			if at < 0 {
				at, reports = len(reports), append(reports, &Report{Set: source.set, Method: m.name})
			}
			reports[at].Outcomes = append(reports[at].Outcomes, outcomes...)
		}
	}
	return reports, nil
}

// measureAll returns each method's outcomes, using every core.
func measureAll(ctx context.Context, methods []method, s *service, o Options) ([][]Outcome, error) {
	outcomes, errs := make([][]Outcome, len(methods)), make([]error, len(methods))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range methods {
		group.Go(func() error {
			if outcomes[i], errs[i] = m.measure(ctx, s, o); errs[i] != nil {
				errs[i] = fmt.Errorf("%s on %s: %w", m.name, s.name, errs[i])
			}
			return nil
		})
	}
	_ = group.Wait() // the first method's error is reported, and not the quickest one's
	return outcomes, cmp.Or(errs...)
}
