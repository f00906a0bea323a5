// Package input reads recorded metrics from files: OTLP JSON, Prometheus text
// and tables, gzipped or not.
package input

import (
	"container/heap"
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A record is the next piece of a file: metrics, or one row of a table.
type record struct {
	time    time.Time
	metrics pmetric.Metrics
	row     *sample.Sample // nil for metrics
}

// Read hands the samples of all the files to emit, merged in time order. The
// files may overlap in time and be given in any order. A batch is valid until
// emit returns, and an error from emit ends the reading.
func Read(ctx context.Context, paths []string, cfg features.Config, emit func(sample.Batch) error) (features.Stats, error) {
	if i := slices.Index(paths, Stdin); i >= 0 && slices.Contains(paths[i+1:], Stdin) {
		return features.Stats{}, errors.New(`standard input ("-") can be read only once`)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	c := converter{extractor: features.NewExtractor(cfg), lastRow: map[sample.Entity]time.Time{}, emit: emit}
	err := merge(ctx, paths, c.convert)
	if err == nil {
		err = c.send(c.extractor.Flush())
	}
	return c.stats(), err
}

// merge hands the files' records to use, the earliest first.
func merge(ctx context.Context, paths []string, use func(record) error) error {
	var files queue
	for _, path := range paths {
		f := startFile(ctx, path)
		if ok, err := f.advance(ctx); err != nil {
			return err
		} else if ok {
			heap.Push(&files, f)
		}
	}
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
