// Package trace makes one series of demand out of recorded samples.
package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// Step is the time between two values of a trace.
const Step = 15 * time.Second

// Trace is demand in any unit, one value for every Step.
type Trace struct {
	Start time.Time
	Load  []float64
}

// UsualPeak is the replicas that a trace is scaled to, unless the user chooses.
const UsualPeak = 30

// Scaled returns the load in a unit that puts its 99th percentile at peak.
func (t Trace) Scaled(peak float64) ([]float64, error) {
	scaled := slices.Sorted(slices.Values(t.Load))
	percentile := scaled[len(scaled)*99/100]
	if percentile <= 0 {
		return nil, errors.New("the trace's 99th percentile is zero, so there is no load to scale for")
	}
	for i, load := range t.Load {
		scaled[i] = load / percentile * peak
	}
	return scaled, nil
}

const shortestTrace, longestTrace = 10 * time.Minute, 400 * 24 * time.Hour

// Recorder collects the series that a trace can be made of: each column of a
// table, and each workload's CPU. Its zero value is ready.
type Recorder struct {
	series map[string]map[topology.Entity][]point
}

type point struct {
	at    time.Time
	value float64
}

// Add takes in the next samples.
func (r *Recorder) Add(batch sample.Batch) {
	for i := range batch.Samples {
		s := &batch.Samples[i]
		if s.Entity.Kind == topology.Custom {
			for _, custom := range s.Custom {
				r.add(custom.Name, s, custom.Value)
			}
		} else if s.Values.Has(sample.CPU) {
			r.add(s.Entity.Workload.String(), s, s.Values[sample.CPU])
		}
	}
}

func (r *Recorder) add(name string, s *sample.Sample, value float64) {
	if r.series == nil {
		r.series = map[string]map[topology.Entity][]point{}
	}
	if r.series[name] == nil {
		r.series[name] = map[topology.Entity][]point{}
	}
	r.series[name][s.Entity] = append(r.series[name][s.Entity], point{s.Time, value})
}

// Trace returns the named series, summed over its entities. The name may be
// empty where there is only one.
func (r *Recorder) Trace(name string) (Trace, error) {
	names := slices.Sorted(maps.Keys(r.series))
	if len(names) == 0 {
		return Trace{}, errors.New("the trace has neither a numeric column nor a workload's CPU")
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if r.series[name] == nil {
		return Trace{}, fmt.Errorf("choose the demand with --series, from %q", names[:min(len(names), 20)])
	}
	parts := countOnce(r.series[name])
	first, last := parts[0][0].at, parts[0][0].at
	for _, points := range parts {
		if i := slices.IndexFunc(points, func(p point) bool { return p.value < 0 }); i >= 0 {
			return Trace{}, fmt.Errorf("%s is %v at %v; demand cannot be negative", name, points[i].value, points[i].at.UTC().Format(time.RFC3339))
		}
		if end := points[len(points)-1].at; end.After(last) {
			last = end
		}
	}
	span := last.Sub(first)
	if span < shortestTrace || span > longestTrace {
		return Trace{}, fmt.Errorf("the trace spans %v; it must span from 10 minutes to 400 days", span)
	}
	t := Trace{first, make([]float64, (span+Step-1)/Step)}
	for _, points := range parts {
		t.add(points)
	}
	return t, nil
}

// countOnce returns the entities' points, the earliest first. Where there are
// containers, the JVMs inside them are left out.
func countOnce(entities map[topology.Entity][]point) (parts [][]point) {
	ids := slices.SortedFunc(maps.Keys(entities), func(a, b topology.Entity) int {
		return cmp.Or(entities[a][0].at.Compare(entities[b][0].at), cmp.Compare(a.Name, b.Name))
	})
	contained := slices.ContainsFunc(ids, func(id topology.Entity) bool { return id.Kind == topology.Container })
	for _, id := range ids {
		if !contained || id.Kind == topology.Container {
			parts = append(parts, entities[id])
		}
	}
	return parts
}

// add spreads each value over the time until the next. Interpolating instead
// would give every policy notice of a jump.
func (t Trace) add(points []point) {
	for i, p := range points[:len(points)-1] {
		for from, to := p.at.Sub(t.Start), points[i+1].at.Sub(t.Start); from < to; {
			until := min(to, (from/Step+1)*Step)
			t.Load[from/Step] += p.value * (float64(until-from) / float64(Step))
			from = until
		}
	}
}
