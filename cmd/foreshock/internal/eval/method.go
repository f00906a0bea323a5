package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/eval/baseline"
	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/preset"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

// moment is what a method said at one sample.
type moment struct {
	at         time.Time
	score      float32
	warning    verdict.Cause
	exhaustion float64 // seconds, NaN where there is no forecast
}

// method is one way of detecting. Its detect returns, for each run of a
// service, what it said at each sample; nil where it does not apply.
type method struct {
	name   string
	detect func(ctx context.Context, s *service, o Options, threshold float64) ([][]moment, error)
	// needsLabels marks a method that has no threshold of its own.
	needsLabels bool
}

func methods() []method {
	all := []method{{name: "foreshock", detect: throughPipeline(func(*config.Pipeline) {})}}
	// The same verdict, with something plainer in the place of the detectors.
	for _, plainer := range []config.Preset{preset.Range, preset.Linear} {
		all = append(all, method{name: string(plainer), detect: throughPipeline(func(s *config.Pipeline) { s.Preset = plainer })})
	}
	// The learned scores alone, together and one by one.
	all = append(all, method{name: "no_forecasts", detect: throughPipeline(func(s *config.Pipeline) { s.Forecasts = false })})
	for _, name := range detectors.AlgorithmNames {
		all = append(all, method{name: name, detect: throughPipeline(func(s *config.Pipeline) {
			s.Detectors, s.Forecasts = []string{name}, false
		})})
	}
	for d, name := range detectors.AlgorithmNames {
		published := throughPipeline(func(s *config.Pipeline) { s.Detectors, s.Preset = []string{name}, config.PublishedPreset })
		// The LSTM paper warns at the first large error, and the others want a burst.
		all = append(all, method{name: "published_" + name, detect: warnAfter([detectors.AlgorithmCount]int{1, burst, burst}[d], published)})
	}
	return append(all,
		method{name: "som", detect: warnAfter(burst, throughBaseline(baseline.TrainMap, trainingOnly)), needsLabels: true},
		method{name: "fixed_thresholds", detect: warnAfter(1, throughBaseline(baseline.TrainFixed, allThatIsHealthy)), needsLabels: true},
	)
}

// burst is how many anomalous samples in a row make a warning in the papers' methods.
const burst = 3

// MethodNames lists the methods.
func MethodNames() (names []string) {
	for _, m := range methods() {
		names = append(names, m.name)
	}
	return names
}

func chooseMethods(o Options) ([]method, error) {
	for _, name := range o.Methods {
		if !slices.Contains(MethodNames(), name) {
			return nil, fmt.Errorf("there is no method %q; choose from %q", name, MethodNames())
		}
	}
	return slices.DeleteFunc(methods(), func(m method) bool { return len(o.Methods) > 0 && !slices.Contains(o.Methods, m.name) }), nil
}

// measure returns the method's outcome on each run. When fitting, it keeps the
// threshold with the best F-score, and among those the longest lead.
func (m method) measure(ctx context.Context, s *service, o Options) (best []Outcome, err error) {
	thresholds := []float64{o.Settings.Threshold}
	if (o.Fit || m.needsLabels) && s.runs[0].labels == nil {
		// From a quarter to sixteen times the calibrated one, nearest first.
		for step := 1.0; step <= 16; step++ {
			thresholds = append(thresholds, math.Exp2(step/4))
			if step <= 8 {
				thresholds = append(thresholds, math.Exp2(-step/4))
			}
		}
	}
	for _, threshold := range thresholds {
		said, err := m.detect(ctx, s, o, threshold)
		if err != nil || said == nil {
			return nil, err
		}
		outcomes := make([]Outcome, len(s.runs))
		for i, r := range s.runs {
			outcomes[i] = r.judge(said[i])
			outcomes[i].Service, outcomes[i].Threshold = s.name, threshold
		}
		if a, b := Summarize(outcomes), Summarize(best); best == nil || a.FScore > b.FScore || (a.FScore == b.FScore && a.LeadShare > b.LeadShare) {
			best = outcomes
		}
	}
	return best, nil
}

type detectFunc = func(context.Context, *service, Options, float64) ([][]moment, error)

// warnAfter replaces a method's warnings by the papers' rule: so many scores
// above 1 in a row.
func warnAfter(inARow int, detect detectFunc) detectFunc {
	return func(ctx context.Context, s *service, o Options, threshold float64) ([][]moment, error) {
		said, err := detect(ctx, s, o, threshold)
		for _, moments := range said {
			streak := 0
			for i := range moments {
				if streak++; moments[i].score <= 1 {
					streak = 0
				}
				if moments[i].warning = verdict.None; streak >= inARow {
					moments[i].warning = verdict.Unknown
				}
			}
		}
		return said, err
	}
}

func trainingOnly(s *service) []sample.Sample { return s.train }

// allThatIsHealthy adds the healthy part of each labelled recording, so that
// every fixed threshold is the lowest that raises no false warning.
func allThatIsHealthy(s *service) []sample.Sample {
	healthy := slices.Clone(s.train)
	for _, r := range s.runs {
		for i := range r.samples {
			if r.labels == nil && (r.cause == verdict.None || r.samples[i].Time.Before(r.onset)) {
				healthy = append(healthy, r.samples[i])
			}
		}
	}
	return healthy
}

func throughBaseline(train func([]sample.Sample) baseline.Scorer, healthy func(*service) []sample.Sample) detectFunc {
	var trainedOn *service
	var scores [][]float32 // which do not depend on the threshold
	return func(_ context.Context, s *service, o Options, threshold float64) (said [][]moment, _ error) {
		if o.Live {
			return nil, nil
		}
		if trainedOn != s {
			trainedOn, scores = s, nil
			score := train(healthy(s))
			for _, r := range s.runs {
				scores = append(scores, score(r.samples))
			}
		}
		for i, r := range s.runs {
			var moments []moment
			for j := range r.samples {
				if r.samples[j].Entity == r.subject {
					moments = append(moments, moment{at: r.samples[j].Time, score: scores[i][j] / float32(threshold), exhaustion: math.NaN()})
				}
			}
			said = append(said, moments)
		}
		return said, nil
	}
}
