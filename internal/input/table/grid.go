package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxPreamble is how many rows are searched for the header.
const maxPreamble = 50

// A grid is a table's cells, still as text.
type grid struct {
	separator   rune
	header      line
	rows        []line
	timeColumns []int // one, or a date's and a time of day's
}

type line struct {
	line  int
	cells []string // trimmed, and without the empty ones at the end
}

func (l line) cell(column int) string {
	if column < len(l.cells) {
		return l.cells[column]
	}
	return ""
}

// readGrid finds the separator and the header, and reads the rows below it.
func readGrid(text []byte) (*grid, error) {
	// The comma comes last because it also turns up inside numbers and dates.
	// A "sep=" line is no more than a title: the rows show the separator anyway.
	for _, findTime := range []func(header line, below []line) []int{namedTime, evidentTime} {
		for _, separator := range "\t;|," {
			head, _ := readLines(text, separator, maxPreamble) // the wrong separator may well fail
			for i := 0; i+1 < len(head); i++ {
				if len(head[i].cells) < 2 {
					continue
				}
				if columns := findTime(head[i], head[i+1:]); columns != nil {
					g := &grid{separator: separator, header: head[i], timeColumns: columns}
					return g, g.readRows(text)
				}
			}
		}
	}
	return nil, errors.New("is not OTLP JSON, Prometheus text or a table; " +
		`a table needs a header that names a time column, such as "timestamp", and rows below it`)
}

// firstRow returns the first line that could be data, and not a note or a row
// of units, which must not be taken for the header.
func firstRow(lines []line) line {
	isData := func(l line) bool { return len(l.cells) > 1 && slices.ContainsFunc(l.cells, looksNumeric) }
	for _, l := range lines {
		if isData(l) || slices.ContainsFunc(l.cells, timeName.MatchString) { // the latter is a better header
			return l
		}
	}
	return lines[0]
}

func hasDigit(cell string) bool { return strings.ContainsAny(cell, "0123456789") }

// readLines returns up to limit lines that are not empty, or all if limit is negative.
func readLines(text []byte, separator rune, limit int) ([]line, error) {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	var lines []line
	for len(lines) != limit {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return lines, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if number, _ := r.FieldPos(0); len(cells) > 0 {
			lines = append(lines, line{number, cells})
		}
	}
	return lines, nil
}

func (g *grid) readRows(text []byte) error {
	lines, err := readLines(text, g.separator, -1)
	if err != nil {
		return err
	}
	for _, l := range lines {
		switch {
		case l.line <= g.header.line || slices.Equal(l.cells, g.header.cells): // joined exports repeat it
		case strings.HasPrefix(l.cells[0], "#") && !isMissing(l.cells[0]):
		case slices.ContainsFunc(l.cells, g.holdsRows):
			return fmt.Errorf("line %d: a quotation mark is never closed", l.line)
		case len(l.cells) == 1 && !looksLikeTime(l.cells[0]): // a note
		case len(l.cells) > len(g.header.cells):
			return fmt.Errorf("line %d has %d cells but the header has %d; name every column, and quote cells that contain %q",
				l.line, len(l.cells), len(g.header.cells), g.separator)
		case len(g.rows) == 0 && !hasDigit(l.cell(g.timeColumns[0])) && !slices.ContainsFunc(l.cells, looksNumeric): // units
		default:
			g.rows = append(g.rows, l)
		}
	}
	return nil
}

// holdsRows reports whether a stray quotation mark has pulled rows into the cell.
func (g *grid) holdsRows(cell string) bool {
	_, rest, broken := strings.Cut(cell, "\n")
	if !broken {
		return false
	}
	next, _, _ := strings.Cut(rest, "\n")
	return slices.ContainsFunc(strings.Split(next, string(g.separator)), looksLikeTime)
}

var timeName = regexp.MustCompile(`(?i)^[#@_ ]*(time[ _-]?stamp|date[ _/-]?time|time|date|ts|epoch)([ _](utc|s|ms|us|ns)|\s*[(\[].*)?$`)

// namedTime returns the time columns that the header names.
func namedTime(header line, below []line) []int {
	if slices.ContainsFunc(header.cells, looksLikeTime) { // a title, such as "Date,2026-01-31"
		return nil
	}
	first := firstRow(below)
	date, clock := -1, -1
	for column, name := range header.cells {
		switch cell := first.cell(column); {
		case !timeName.MatchString(name):
		case timeOfDay.MatchString(cell):
			clock = column
		case date < 0 && hasDigit(cell):
			date = column
		}
	}
	switch {
	case date >= 0 && clock >= 0:
		return []int{date, clock}
	case date >= 0 || clock >= 0:
		return []int{max(date, clock)}
	}
	return nil
}

// evidentTime returns the first column in which a time stands below a name.
// Only the first column is trusted to hold an epoch, which any size can pass for.
func evidentTime(header line, below []line) []int {
	first := below[0]
	if slices.ContainsFunc(header.cells, looksLikeTime) || !slices.ContainsFunc(first.cells, looksNumeric) {
		return nil
	}
	for column, cell := range first.cells {
		if looksLikeTime(cell) && (column == 0 || !epoch.MatchString(cell)) {
			return []int{column}
		}
	}
	return nil
}

// times returns the rows with their time as their only cell.
func (g *grid) times() []line {
	times := make([]line, len(g.rows))
	for i, row := range g.rows {
		text := row.cell(g.timeColumns[0])
		if len(g.timeColumns) > 1 {
			text += " " + row.cell(g.timeColumns[1])
		}
		times[i] = line{row.line, []string{text}}
	}
	return times
}
