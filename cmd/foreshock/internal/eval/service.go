package eval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// service is one workload's recordings, in memory.
type service struct {
	name   string
	train  []sample.Sample
	runs   []*run
	models sync.Map // by preset, trained when first needed
}

// run is one labelled recording.
type run struct {
	file, instance, scenario string
	samples                  []sample.Sample
	subject                  topology.Entity // the entity that the labels are about

	// A recording has one fault or none. A table has a label for each row instead.
	cause          verdict.Cause
	onset, failure time.Time
	labels         map[int64]bool // by Unix nanosecond
}

// deadline is when a warning comes too late.
func (r *run) deadline() time.Time {
	if r.failure.IsZero() {
		return r.samples[len(r.samples)-1].Time
	}
	return r.failure
}

func (r *run) read(ctx context.Context, folder string, o Options) (err error) {
	if r.samples, err = readSamples(ctx, []string{filepath.Join(folder, r.file)}, o); err != nil {
		return err
	}
	r.subject = r.samples[0].Entity
	if at := slices.IndexFunc(r.samples, func(s sample.Sample) bool { return s.Entity.Name == r.instance }); at >= 0 {
		r.subject = r.samples[at].Entity
	}
	return nil
}

func readTable(ctx context.Context, path string, o Options) (*run, error) {
	r := &run{file: filepath.Base(path)}
	if err := r.read(ctx, filepath.Dir(path), o); err != nil {
		return nil, err
	}
	var err error
	r.labels, err = input.Labels(path)
	return r, err
}

// rates are the features that are means since the previous sample.
var rates = []sample.Feature{
	sample.CPU, sample.Throttled, sample.GCTime, sample.YoungGCRate, sample.FullGCRate, sample.MarkingRate, sample.CyclePauseRate,
	sample.Allocation, sample.CompileTime, sample.CPUPressure, sample.MemoryPressure, sample.IOPressure,
	sample.Requests, sample.RequestTime, sample.Messages, sample.Errors, sample.Calls, sample.CallTime,
}

// readSamples reads files as a scrape would have seen them that was slower, or
// had fewer metrics, as the options say.
func readSamples(ctx context.Context, paths []string, o Options) (samples []sample.Sample, err error) {
	type skipped struct {
		count  int
		since  time.Time // the last sample kept
		last   time.Time
		totals sample.Values
	}
	entities := map[topology.Entity]*skipped{}
	_, err = input.Read(ctx, paths, o.Input, func(batch sample.Batch) error {
		for _, s := range batch.Samples {
			e := entities[s.Entity]
			if e == nil {
				e = &skipped{}
				entities[s.Entity] = e
			} else if o.Every > 1 {
				for _, f := range rates {
					e.totals[f] += s.Values[f] * s.Time.Sub(e.last).Seconds()
					s.Values[f] = e.totals[f] / s.Time.Sub(e.since).Seconds()
				}
			}
			if e.last = s.Time; e.count%o.Every == 0 {
				for _, f := range o.Without {
					s.Values[f] = sample.NoValues()[f]
				}
				s.Custom, e.since, e.totals = slices.Clone(s.Custom), s.Time, sample.Values{}
				samples = append(samples, s)
			}
			e.count++
		}
		return nil
	})
	if err == nil && len(samples) == 0 {
		err = fmt.Errorf("found no JVM, container or table column in %s", paths[0])
	}
	return samples, err
}
