package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/status"
)

// A reportFile is where replay's --html goes. A nil one does nothing.
type reportFile struct {
	report      *status.Report
	path, title string
}

// newReportFile refuses a bad path now, and not after a long replay. An empty one gives nil.
func newReportFile(path string, inputs []string, p *pipeline.Pipeline) (*reportFile, error) {
	if path == "" {
		return nil, nil
	}
	// The first of several inputs is easily taken for the flag's value.
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return nil, fmt.Errorf("--html is %q; it must be the file to write, ending in .html", path)
	}
	trial, err := renameio.TempFile(filepath.Dir(path), path)
	if problem := new(os.PathError); errors.As(err, &problem) {
		err = problem.Err // without the temporary name
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	title := filepath.Base(inputs[0])
	if isURL(inputs[0]) {
		title = "Prometheus" // a URL may hold a password, and reports get passed around
	}
	if len(inputs) > 1 {
		title += fmt.Sprintf(" and %d more", len(inputs)-1)
	}
	return &reportFile{status.NewReport(p.Snapshot), path, title}, trial.Cleanup()
}

func (f *reportFile) note(r *result.Entity) {
	if f != nil {
		f.report.Note(r)
	}
}

func (f *reportFile) step(events []result.Event) {
	if f != nil {
		f.report.Step(events)
	}
}

func (f *reportFile) save(log io.Writer) error {
	if f == nil {
		return nil
	}
	var page strings.Builder
	if err := f.report.Write(&page, f.title); err != nil {
		return err
	}
	if err := renameio.WriteFile(f.path, []byte(page.String()), 0o666); err != nil {
		return err
	}
	fmt.Fprintln(log, "Wrote", f.path)
	return nil
}
