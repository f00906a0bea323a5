package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const timeAdvice = "write times as 2026-01-31T14:05:00Z, or as seconds or milliseconds since 1970"

var (
	epoch     = regexp.MustCompile(`^(\d{9,19})(?:[.,](\d+))?$`)
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d(:\d\d)?([.,]\d+)?( ?[AaPp][Mm])?$`)
)

// Dates that can be read in only one way, and the two readings of the others.
var (
	plainDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday January 2 2006", "Monday 2 January 2006",
	}
	dayFirst   = layouts(plainDates, "2/1/2006", "2-1-2006", "2/1/06")
	monthFirst = layouts(plainDates, "1/2/2006", "1-2-2006", "1/2/06")
)

// layouts returns the dates with every time of day and zone. Abbreviations
// other than UTC and GMT are left out: they name different zones in different places.
func layouts(plain []string, more ...string) []string {
	var all []string
	for _, date := range slices.Concat(plain, more) {
		all = append(all, date)
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", "T150405"} {
			for _, zone := range []string{"Z07:00", "", " Z07:00", "Z0700", " Z0700", "Z07"} {
				all = append(all, date+clock+zone)
			}
		}
	}
	return all
}

// parseTimes reads a column of times, in UTC where they name no zone. Whether
// 01/02 is in January or February is decided by the whole column.
func parseTimes(cells []line) ([]time.Time, error) {
	byDay, byMonth := readColumn(cells, dayFirst), readColumn(cells, monthFirst)
	switch read := max(len(byDay), len(byMonth)); {
	case read < len(cells):
		return nil, fmt.Errorf("line %d: cannot read %q as a time; remove rows that are not measurements, and %s", cells[read].line, clip(cells[read].cell(0)), timeAdvice)
	case len(byDay) < read:
		return byMonth, nil
	case len(byMonth) < read:
		return byDay, nil
	}
	for i, cell := range cells {
		if !byDay[i].Equal(byMonth[i]) {
			return nil, fmt.Errorf("line %d: %q could be %s or %s; %s",
				cell.line, cell.cell(0), byDay[i].Format("2 January"), byMonth[i].Format("2 January"), timeAdvice)
		}
	}
	return byDay, nil
}

// readColumn returns the times up to the first cell that it cannot read.
func readColumn(cells []line, layouts []string) []time.Time {
	times := make([]time.Time, 0, len(cells))
	parser := timeParser{layouts: layouts}
	for _, cell := range cells {
		t, ok := parser.parse(cell.cell(0))
		if !ok {
			break
		}
		times = append(times, t)
	}
	return times
}

func looksLikeTime(text string) bool {
	_, byDay := (&timeParser{layouts: dayFirst}).parse(text)
	_, byMonth := (&timeParser{layouts: monthFirst}).parse(text)
	return byDay || byMonth
}

type timeParser struct {
	layouts []string
	last    string // the layout that fitted last, which nearly always fits again
}

var tidyTime = strings.NewReplacer(", ", " ", " @ ", " ", " +0000 UTC", "Z", " UTC", "Z", " GMT", "Z")

func (p *timeParser) parse(text string) (time.Time, bool) {
	if parts := epoch.FindStringSubmatch(text); parts != nil {
		return parseEpoch(parts[1], parts[2])
	}
	text = tidyTime.Replace(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	t, err := time.Parse(cmp.Or(p.last, time.RFC3339), text)
	for i := 0; err != nil && i < len(p.layouts); i++ {
		p.last = p.layouts[i]
		t, err = time.Parse(p.last, text)
	}
	return t.UTC(), err == nil && t.Year() >= 1970 && t.Year() < 2200
}

// parseEpoch tells the unit from the number of digits: of seconds, milli-,
// micro- and nanoseconds, only one gives a year from 1973 to 2199.
func parseEpoch(whole, fraction string) (time.Time, bool) {
	const secondDigits, nanoDigits = 10, 9
	subsecond := (len(whole) - secondDigits + 1) / 3 * 3
	cut := len(whole) - subsecond
	seconds, _ := strconv.ParseInt(whole[:cut], 10, 64) // both are digits, and few enough
	nanos, _ := strconv.ParseInt((whole[cut:] + fraction + "000000000")[:nanoDigits], 10, 64)
	t := time.Unix(seconds, nanos).UTC()
	return t, t.Year() < 2200
}

// clip shortens a cell for a message.
func clip(cell string) string {
	if runes := []rune(cell); len(runes) > 40 {
		return string(runes[:40]) + "…"
	}
	return cell
}
