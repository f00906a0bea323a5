package input

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/foreshock/foreshock/internal/input/table"
)

// Labels reads the label column of a table, which Read leaves out. It returns
// which rows are anomalous, by their time in Unix nanoseconds.
func Labels(path string) (map[int64]bool, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := openText(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	whole, err := newLines(text, maxTextLine).appendRest(nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t, err := table.Parse(whole)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	column := slices.IndexFunc(t.Columns, func(name string) bool { return strings.EqualFold(name, "label") })
	if column < 0 {
		return nil, fmt.Errorf("%s needs a column named label, with 1 for an anomalous row and 0 for a healthy one", path)
	}
	labels := map[int64]bool{}
	for _, row := range t.Rows {
		labels[row.Time.UnixNano()] = row.Values[column] > 0
	}
	return labels, nil
}
