package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"
)

// dataset is one service's directory. A recording appears in it, and then in its
// runs.csv, only when whole, so it can be read while the lab works.
type dataset struct {
	dir    string
	labels *labels
}

type labels struct {
	mu   sync.Mutex
	rows [][]string
}

func newDataset(dir string) (dataset, error) {
	if earlier, _ := filepath.Glob(filepath.Join(dir, "*.jsonl.gz")); len(earlier) > 0 {
		return dataset{}, fmt.Errorf("%s has recordings already: remove them, or choose another -out", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return dataset{}, err
	}
	s := dataset{dir, &labels{}}
	return s, s.label()
}

// label adds rows to runs.csv.
func (s dataset) label(rows ...[]string) error {
	s.labels.mu.Lock()
	defer s.labels.mu.Unlock()
	s.labels.rows = append(s.labels.rows, rows...)
	slices.SortFunc(s.labels.rows, slices.Compare)
	text := bytes.NewBufferString("file,instance,scenario,cause,onset,failure\n")
	if err := csv.NewWriter(text).WriteAll(s.labels.rows); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(s.dir, "runs.csv"), text.Bytes(), 0o644)
}

// recording is one view of a run, on its way to a dataset.
type recording struct {
	dataset        dataset
	file, instance string
	scenario       string
	pending        *renameio.PendingFile
	lines          *gzip.Writer
	count          int
}

func (s dataset) begin(r run) (*recording, error) {
	file := r.name + ".jsonl.gz"
	pending, err := renameio.NewPendingFile(filepath.Join(s.dir, file), renameio.WithTempDir(s.dir), renameio.WithPermissions(0o644))
	if err != nil {
		return nil, err
	}
	return &recording{
		dataset: s, file: file, instance: filepath.Base(s.dir) + "." + r.name, scenario: r.scenario,
		pending: pending, lines: gzip.NewWriter(pending),
	}, nil
}

// write adds a line. The compressor keeps its first error for finish.
func (r *recording) write(line []byte) {
	r.count++
	_, _ = r.lines.Write(append(bytes.TrimSpace(line), '\n'))
}

func (r *recording) finish(result outcome) error {
	if r.count == 0 {
		return errors.New("there are no readings of " + r.instance)
	}
	if err := r.lines.Close(); err != nil {
		return err
	}
	if err := r.pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	if r.scenario == "" {
		return nil
	}
	return r.dataset.label([]string{r.file, r.instance, r.scenario, causes[r.scenario], stamp(result.onset), stamp(result.failure)})
}

// discard removes a recording that was not finished.
func (r *recording) discard() { _ = r.pending.Cleanup() }

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
