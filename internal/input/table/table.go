// Package table reads time series from CSV as Grafana, spreadsheets and people
// save it. Where a file can be read in two ways it says so and does not guess.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/foreshock/foreshock/internal/input/stray"
)

// Table is the numeric columns of a file over time.
type Table struct {
	Columns []string    // in order of name
	Units   []Unit      // one for each column
	Rows    []Row       // in order of time; rows with the same time are equal
	Strays  stray.Count // the values in rows that were left out for their times
}

// Row is one moment of a table.
type Row struct {
	Time   time.Time
	Values []float64 // one for each column: finite, or NaN for an empty cell
	line   int
}

// Parse reads a table from UTF-8 text. It leaves out columns of text, those
// without a name and those named in ignore, in any case.
func Parse(text []byte, ignore ...string) (*Table, error) {
	g, err := readGrid(text)
	if err != nil {
		return nil, err
	}
	times, err := parseTimes(g.times())
	if err != nil {
		return nil, err
	}
	columns, err := g.numericColumns(ignore)
	if err != nil {
		return nil, err
	}

	t := &Table{Rows: make([]Row, len(times))}
	for i, at := range times {
		t.Rows[i] = Row{Time: at, Values: make([]float64, len(columns)), line: g.rows[i].line}
	}
	fileMark := g.decimalMark(columns)
	for i, column := range columns {
		name := g.header.cells[column]
		unit, err := g.unit(column)
		if err != nil {
			return nil, err
		}
		t.Columns, t.Units = append(t.Columns, name), append(t.Units, unit)
		mark := cmp.Or(g.provenMark(column), fileMark)
		for j, row := range g.rows {
			if t.Rows[j].Values[i], err = parseNumber(row.cell(column), mark); err != nil {
				return nil, fmt.Errorf("line %d, column %q: %w", row.line, name, err)
			}
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return a.Time.Compare(b.Time) })
	t.trimStrays()
	return t, t.checkRepeats()
}

func (t *Table) trimStrays() {
	rows := map[time.Time]int{}
	for _, row := range t.Rows {
		rows[row.Time]++
	}
	first, last := stray.Bounds(rows)
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool {
		count := &t.Strays.Behind
		if row.Time.After(last) {
			count = &t.Strays.Ahead
		} else if !row.Time.Before(first) {
			return false
		}
		for _, value := range row.Values {
			if !math.IsNaN(value) {
				*count++
			}
		}
		return true
	})
}

// numericColumns returns the columns to read, in order of name.
func (g *grid) numericColumns(ignore []string) ([]int, error) {
	var columns []int
	for column, name := range g.header.cells {
		ignored := slices.ContainsFunc(ignore, func(other string) bool { return strings.EqualFold(name, other) })
		if name != "" && !ignored && !slices.Contains(g.timeColumns, column) && g.isNumeric(column) {
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return nil, errors.New("the table has no column of numbers besides the time")
	}
	names := g.header.cells
	slices.SortFunc(columns, func(a, b int) int { return cmp.Compare(names[a], names[b]) })
	for i := 1; i < len(columns); i++ {
		if name := names[columns[i]]; name == names[columns[i-1]] {
			return nil, fmt.Errorf("line %d: two columns are named %q; rename one", g.header.line, name)
		}
	}
	return columns, nil
}

// isNumeric reports whether most of what the column holds looks like numbers.
// The rest is then a mistake to point out, not a reason to drop the column.
func (g *grid) isNumeric(column int) bool {
	numbers, others := 0, 0
	for _, row := range g.rows {
		switch cell := row.cell(column); {
		case isMissing(cell):
		case looksNumeric(cell):
			numbers++
		default:
			others++
		}
	}
	return numbers > 0 && numbers >= others
}

// checkRepeats refuses rows that disagree about one moment: keeping either
// would silently drop another host's rows, or all but one row of each minute.
func (t *Table) checkRepeats() error {
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	for i := 1; i < len(t.Rows); i++ {
		a, b := t.Rows[i-1], t.Rows[i]
		if a.Time.Equal(b.Time) && !slices.EqualFunc(a.Values, b.Values, same) {
			return fmt.Errorf("line %d: the time %s is also on line %d, with other values; "+
				"write times in full, with seconds and zone, and give each series a column of its own",
				b.line, b.Time.Format(time.RFC3339Nano), a.line)
		}
	}
	return nil
}
