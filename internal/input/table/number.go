package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A mark is a decimal mark: '.', ',' or, where nothing shows which, 0.
type mark byte

var (
	tidyNumber = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-")

	// A number, even one that a currency or a unit makes unreadable.
	numeric = regexp.MustCompile(`^[-+−(<>~$€£' ]*[.,]?\d[\d.,'’\pZ]*([eE][-+]?\d+)?\pZ*[\pL%/$€£)°]{0,8}$`)
	// One mark before exactly three digits may be either kind.
	twoWays = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	grouped = map[mark]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$`),
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
	}
)

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "no data", "#div/0!",
		"inf", "+inf", "-inf", "infinity", "-infinity", "∞", "-∞":
		return true
	}
	return false
}

func looksNumeric(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil || numeric.MatchString(cell) && !looksDotted(cell)
}

// looksDotted reports whether the cell is a version, an address or a date.
func looksDotted(cell string) bool {
	return strings.Count(cell, ".") > 1 && !grouped[','].MatchString(cell)
}

// bare returns the number without spaces and unit, and the unit's suffix.
func bare(cell string) (number string, unit suffix) {
	number = tidyNumber.Replace(cell)
	end := strings.LastIndexAny(number, "0123456789") + 1
	if unit, ok := suffixes[number[end:]]; ok {
		return number[:end], unit
	}
	return number, suffixes[""]
}

// provenMark returns the decimal mark that some cell of the column leaves no doubt about.
func (g *grid) provenMark(column int) mark {
	for _, row := range g.rows {
		if !strings.ContainsAny(row.cell(column), ".,") {
			continue
		}
		number, _ := bare(row.cell(column))
		switch {
		case twoWays.MatchString(number) || !looksNumeric(number):
		case grouped['.'].MatchString(number):
			return '.'
		case grouped[','].MatchString(number):
			return ','
		default:
			return mark(number[strings.LastIndexAny(number, ".,")])
		}
	}
	return 0
}

// decimalMark returns the mark for the columns that do not prove their own.
func (g *grid) decimalMark(columns []int) mark {
	proven := map[mark]bool{}
	for _, column := range columns {
		proven[g.provenMark(column)] = true
	}
	switch {
	case proven[','] && proven['.']:
		return 0
	case proven[',']:
		return ','
	case proven['.'] || g.separator == ',': // those who write decimal commas separate with something else
		return '.'
	}
	return 0
}

// parseNumber returns the cell's value, or NaN if it has none.
func parseNumber(cell string, decimal mark) (float64, error) {
	if isMissing(cell) {
		return math.NaN(), nil
	}
	if value, err := strconv.ParseFloat(cell, 64); err == nil && decimal == '.' && !math.IsInf(value, 0) {
		return value, nil // the usual case, quickly
	}
	number, unit := bare(cell)
	switch {
	case decimal == 0 && twoWays.MatchString(number):
		return 0, fmt.Errorf("%q could have a decimal mark or a thousands separator; "+
			"save the table with commas between cells, decimal points and no thousands separators", cell)
	case decimal == '.' && strings.Contains(number, ",") && grouped['.'].MatchString(number):
		number = strings.ReplaceAll(number, ",", "")
	case decimal == ',':
		if grouped[','].MatchString(number) {
			number = strings.ReplaceAll(number, ".", "")
		}
		number = strings.Replace(number, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(number, 64)
	if value = value * unit.times / unit.over; err != nil || math.IsInf(value, 0) {
		return 0, fmt.Errorf("cannot read %q as a number; write plain numbers with one kind of decimal mark and no unit "+
			`(in Grafana, turn off "Formatted data"), or leave the cell empty`, clip(cell))
	}
	return value, nil
}
