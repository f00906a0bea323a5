package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/progress"
	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/input/stray"
)

// A file is an input that is being read in the background.
type file struct {
	path    string
	head    record
	records chan record

	// Set before records is closed.
	held content
	err  error
}

// The content of a file is a stream of records, or else something that is held
// whole, because how to read it depends on the other files.
type content struct {
	records iter.Seq2[record, error]
	scrape  *savedScrape
	export  *export
	strays  stray.Count // left out of what is held
}

// start calls read in the background.
func start(path string, read func(*file) error) *file {
	f := &file{path: path, records: make(chan record, 2)}
	go func() {
		defer close(f.records)
		f.err = read(f)
	}()
	return f
}

// advance moves head to the next record, and reports whether there is one.
func (f *file) advance(ctx context.Context) (ok bool, err error) {
	select {
	case f.head, ok = <-f.records:
	case <-ctx.Done(): // standard input may never end
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case ok || f.err == nil:
		return ok, nil
	case promql.IsAddress(f.path):
		return false, fmt.Errorf("%s: %w", promql.Redacted(f.path), f.err)
	case f.path == Stdin:
		return false, fmt.Errorf("standard input: %w", f.err)
	}
	return false, fmt.Errorf("%s: %w", f.path, f.err)
}

// read reads the file until its end, an error, or the end of ctx.
func (f *file) read(ctx context.Context, o *Options) error {
	if promql.IsAddress(f.path) {
		records, err := serverRecords(ctx, f.path, o)
		if err != nil {
			return err
		}
		return f.send(ctx, records)
	}

	in, name := os.Stdin, "stdin"
	if f.path != Stdin {
		var err error
		if in, err = os.Open(f.path); err != nil {
			return errors.Unwrap(err) // advance adds the path
		}
		defer in.Close()
		base := filepath.Base(f.path)
		stem, _, _ := strings.Cut(base, ".")
		name = cmp.Or(stem, base)
	}
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("is a directory; name the files in it, as in %s", filepath.Join(f.path, "*.jsonl.gz"))
	}

	c, err := decode(progress.Count(ctx, in), name, info.ModTime(), features.Recognizer(o.Features))
	if err != nil || c.records == nil {
		f.held = c
		return err
	}
	return f.send(ctx, c.records)
}

func (f *file) send(ctx context.Context, records iter.Seq2[record, error]) error {
	for r, err := range records {
		if err != nil {
			return err
		}
		select {
		case f.records <- r:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// decode returns the content of a file in any format. Its name and the time at
// which it was written stand in for what the content does not say.
func decode(in io.Reader, name string, written time.Time, recognize func(string) bool) (content, error) {
	text, err := openText(in)
	if err != nil {
		return content{}, err
	}
	format, err := detect(text)
	if err != nil {
		return content{}, err
	}
	switch format {
	case otlpJSON:
		return content{records: withoutStrays(otlpRequests(text), recognize)}, nil
	case queryAnswer:
		return readAnswers(text, name, recognize)
	case prometheusText:
		return readScrape(text, name, written, recognize)
	default:
		return readTable(text, name, recognize)
	}
}
