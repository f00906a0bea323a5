// Package input reads recorded metrics from files: OTLP JSON, Prometheus text,
// saved answers of its query API and tables, gzipped or not. It also reads a
// Prometheus server's history.
package input

import (
	"container/heap"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/stray"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A record is the next piece of a file: metrics, or one row of a table.
type record struct {
	time    time.Time
	metrics pmetric.Metrics
	row     *sample.Sample // nil for metrics
	target  int            // from 1, for a scrape
	strays  stray.Count    // that were left out of it
}

// Options say what to read of the inputs. The zero value is all of a file, and
// the last week of a server.
type Options struct {
	Features config.Input
	Within   Period
	Except   []Period
	Note     func(text string) // is told where a file is not read as its user may expect; may be nil

	// For servers.
	Labels         string             // matchers that narrow every query
	HTTPConfigFile string             // authentication and TLS, in Prometheus' format
	Progress       func(done float64) // from 0 to 1; may be nil, and is called from other goroutines
}

func (o *Options) leavesOut(t time.Time) bool {
	return !o.Within.contains(t) || slices.ContainsFunc(o.Except, func(p Period) bool { return p.contains(t) })
}

func (o *Options) note(text string) {
	if o.Note != nil {
		o.Note(text)
	}
}

// Read is Options.Read with only the extractor's settings.
func Read(ctx context.Context, paths []string, cfg config.Input, emit func(sample.Batch) error) (features.Stats, error) {
	return (&Options{Features: cfg}).Read(ctx, paths, emit)
}

// Read hands the samples of all the files and servers to emit, merged in time
// order. They may overlap in time and be given in any order. A batch is valid until
// emit returns, and an error from emit ends the reading.
func (o *Options) Read(ctx context.Context, paths []string, emit func(sample.Batch) error) (features.Stats, error) {
	if i := slices.Index(paths, Stdin); i >= 0 && slices.Contains(paths[i+1:], Stdin) {
		return features.Stats{}, errors.New(`standard input ("-") can be read only once`)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	c := converter{extractor: features.NewExtractor(o.Features), leavesOut: o.leavesOut, lastRow: map[topology.Entity]time.Time{}, emit: emit}
	err := o.readAll(ctx, paths, &c)
	if err == nil {
		err = c.send(c.extractor.Flush())
	}
	return c.stats(), err
}

// readAll opens every input before it converts anything, because scrapes and
// exports are read in the light of each other.
func (o *Options) readAll(ctx context.Context, paths []string, c *converter) error {
	var (
		files   queue
		scrapes []*savedScrape
		exports []*export
	)
	for _, path := range paths {
		f := start(path, func(f *file) error { return f.read(ctx, o) })
		if ok, err := f.advance(ctx); err != nil {
			return err
		} else if ok {
			heap.Push(&files, f)
			continue
		}
		c.strays.Add(f.held.strays)
		if s := f.held.scrape; s != nil {
			s.path, scrapes = path, append(scrapes, s)
		} else if e := f.held.export; e != nil {
			e.path, exports = path, append(exports, e)
		}
	}

	streams := exportStreams(exports, len(exports) == len(paths), o)
	targets, background := arrange(scrapes, o)
	for i, t := range targets {
		for _, s := range t {
			streams = append(streams, stream{s.path, matrixRecords(s.matrix, scrapeSpan, i+1)})
		}
	}
	for _, s := range streams {
		f := start(s.path, func(f *file) error { return f.send(ctx, s.records) })
		if ok, err := f.advance(ctx); err != nil {
			return err
		} else if ok {
			heap.Push(&files, f)
		}
	}
	j := joiner{use: c.convert, background: background, targets: map[int]bool{}}
	if err := merge(ctx, files, j.add); err != nil {
		return err
	}
	return j.flush()
}

// A stream is records that were made of what a file held.
type stream struct {
	path    string
	records iter.Seq2[record, error]
}

// merge hands the files' records to use, the earliest first.
func merge(ctx context.Context, files queue, use func(record) error) error {
	for len(files) > 0 {
		f := files[0]
		if err := use(f.head); err != nil {
			return err
		}
		switch ok, err := f.advance(ctx); {
		case err != nil:
			return err
		case ok:
			heap.Fix(&files, 0)
		default:
			heap.Pop(&files)
		}
	}
	return nil
}

// A queue is a heap of files by the time of their next record.
type queue []*file

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(f any)   { *q = append(*q, f.(*file)) }

func (q queue) Less(i, j int) bool {
	if order := q[i].head.time.Compare(q[j].head.time); order != 0 {
		return order < 0
	}
	return q[i].path < q[j].path // so that the order of the arguments never matters
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
