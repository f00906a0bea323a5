package eval

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/foreshock/foreshock/internal/verdict"
)

const runsFile = "runs.csv"

// source is the files of one service. Services side by side make up a set.
type source struct {
	set, name string
	train     []string
	runsFile  string // labels recordings; if empty, testTable is the one run
	testTable string
}

func discover(dir string) (sources []source, err error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		folder := filepath.Dir(path)
		name, _, isTable := strings.Cut(entry.Name(), ".test.")
		var s source
		switch {
		case entry.Name() == runsFile:
			s = source{set: filepath.Base(filepath.Dir(folder)), name: filepath.Base(folder), runsFile: path}
			if name = "train"; folder == root {
				s.set = s.name
			}
		case isTable:
			s = source{set: filepath.Base(folder), name: name, testTable: path}
			name += ".train."
		default:
			return nil
		}
		siblings, err := os.ReadDir(folder)
		for _, sibling := range siblings {
			if strings.HasPrefix(sibling.Name(), name) {
				s.train = append(s.train, filepath.Join(folder, sibling.Name()))
			}
		}
		if err == nil && len(s.train) == 0 {
			return fmt.Errorf("%s has no healthy data beside it, in files named %s*", path, name)
		}
		sources = append(sources, s)
		return err
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("%s holds neither a %s nor a NAME.test.csv; see foreshock eval --help", dir, runsFile)
	}
	return sources, err
}

func (s source) load(ctx context.Context, o Options) (*service, error) {
	train, err := readSamples(ctx, s.train, o)
	if err != nil {
		return nil, err
	}
	loaded := &service{name: s.name, train: train}
	if s.runsFile == "" {
		r, err := readTable(ctx, s.testTable, o)
		loaded.runs = []*run{r}
		return loaded, err
	}
	if loaded.runs, err = readRuns(s.runsFile); err != nil {
		return nil, fmt.Errorf("%s: %w", s.runsFile, err)
	}
	for _, r := range loaded.runs {
		if err := r.read(ctx, filepath.Dir(s.runsFile), o); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// readRuns reads the labels of a service's runs.
func readRuns(path string) (runs []*run, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	reader := csv.NewReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var header []string
	for _, record := range records {
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		if header == nil {
			if names := strings.Split(strings.ToLower(strings.Join(record, ",")), ","); slices.Contains(names, "file") {
				header = names
			}
			continue
		}
		if strings.Join(record, "") == "" {
			continue
		}
		r, err := parseRun(func(column string) string {
			if at := slices.Index(header, column); at >= 0 && at < len(record) {
				return record[at]
			}
			return ""
		})
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	if len(runs) == 0 || !slices.Contains(header, "cause") {
		return nil, errors.New("it needs a row for each run, under the comma-separated columns file, cause, onset and failure")
	}
	return runs, nil
}

func parseRun(cell func(column string) string) (*run, error) {
	r := &run{file: cell("file"), instance: cell("instance"), scenario: cell("scenario"), cause: verdict.Cause(strings.ToLower(cell("cause")))}
	if r.cause == verdict.None {
		return r, nil
	}
	var err error
	if r.onset, err = time.Parse(time.RFC3339, cell("onset")); err != nil {
		return nil, fmt.Errorf("the onset of %s is %q; a fault needs one, written like 2027-01-31T09:30:00Z", r.file, cell("onset"))
	}
	if cell("failure") == "" {
		return r, nil
	}
	if r.failure, err = time.Parse(time.RFC3339, cell("failure")); err != nil || !r.failure.After(r.onset) {
		return nil, fmt.Errorf("the failure of %s is %q; it must be empty or after the onset, written like 2027-01-31T09:30:00Z", r.file, cell("failure"))
	}
	return r, nil
}
