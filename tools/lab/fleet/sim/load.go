package sim

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/input/trace"
	"github.com/foreshock/foreshock/internal/sample"
)

// Trace is recorded demand.
type Trace = trace.Trace

var traceStep = trace.Step.Seconds()

// ReadTraces reads each file in a folder as a table of times and demand.
func ReadTraces(ctx context.Context, folder string) (traces []Trace, err error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		var recorder trace.Recorder
		if _, err := input.Read(ctx, []string{path}, config.Input{}, func(b sample.Batch) error { recorder.Add(b); return nil }); err != nil {
			return nil, err
		}
		t, err := recorder.Trace("")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if float64(len(t.Load))*traceStep < day {
			return nil, fmt.Errorf("%s is shorter than a day", path)
		}
		traces = append(traces, t)
	}
	if len(traces) == 0 {
		return nil, fmt.Errorf("%s holds no traces", folder)
	}
	return traces, nil
}

// A shape is demand at any time, where 1 is the usual peak.
type shape func(t float64) float64

// leastLoad is what retries, robots and other time zones leave of the quietest night.
const leastLoad = 0.03

func (w *Workload) drawShape() shape {
	d := newDice(w.seed, w.index, loadStream)
	if len(w.traces) > 0 {
		return w.replayed(d, pick(d, w.traces...))
	}
	return w.madeUp(d)
}

// replayed plays a trace from a random day. It repeats whole weeks, or whole days of a shorter one.
func (w *Workload) replayed(d dice, recorded Trace) shape {
	perDay := int(day / traceStep)
	days := len(recorded.Load) / perDay
	if days >= 7 {
		days -= days % 7
	}
	size, first := days*perDay, d.IntN(days)*perDay+int(math.Mod(w.intoWeek(), day)/traceStep)
	raw := func(t float64) float64 { return recorded.Load[((first+int(t/traceStep))%size+size)%size] }
	var watched []float64
	for t := 0.0; t < w.length; t += 5 * minute {
		watched = append(watched, raw(t))
	}
	slices.Sort(watched)
	peak := max(watched[len(watched)*99/100], math.SmallestNonzeroFloat32)
	return func(t float64) float64 { return leastLoad + (1-leastLoad)*raw(t)/peak }
}

// madeUp is a day with one or two peaks, from flat to office hours, with quieter or busier weekends and a slow trend.
func (w *Workload) madeUp(d dice) shape {
	night, sharpness := pick(d, d.between(leastLoad, 0.15), d.between(0.15, 0.5), d.between(0.5, 0.9)), d.between(1, 4)
	peakAt, second, weekend := d.between(0, day), d.sometimes(0.5, 0.1, 0.35), pick(d, d.between(0.1, 0.4), d.between(0.6, 1.15))
	growth := d.between(-0.03, 0.06) / week
	var daily [24 * 12]float64
	for i := range daily {
		angle := 2 * math.Pi * float64(i) / float64(len(daily))
		daily[i] = (1 + math.Tanh(-sharpness*math.Cos(angle))/math.Tanh(sharpness)) / 2 * (1 - second*(1+math.Cos(4*angle))/2)
	}
	var moods [61]float64 // no two days are alike
	for i := range moods {
		moods[i] = d.jitter(0.07)
	}
	return func(t float64) float64 {
		// A day runs from trough to trough, so that its factor changes where it does not show.
		days, part := math.Modf((t + w.intoWeek() - peakAt + day/2 + 10*week) / day)
		slot, between := math.Modf(part * float64(len(daily)))
		busy := daily[int(slot)]*(1-between) + daily[(int(slot)+1)%len(daily)]*between
		if int(days)%7 >= 5 {
			busy *= weekend
		}
		return (night + (1-night)*busy*moods[int(days)%len(moods)]) * (1 + growth*t)
	}
}

// mean returns the mean demand over a period.
func (s shape) mean(from, length float64) (mean float64) {
	const points = 500
	for i := range points {
		mean += s(from+length*float64(i)/points) / points
	}
	return mean
}
