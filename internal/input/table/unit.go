package table

import (
	"fmt"
	"math"
	"strings"
)

// Unit is what the cells of a column were written in. Its values are in the
// base unit, whatever multiple of it each cell had.
type Unit uint8

// The units.
const (
	Plain Unit = iota
	Short      // a count in thousands, millions and so on
	Ratio      // written as a percentage
	Bytes
	Seconds
	PerSecond
	BytesPerSecond
)

// A suffix multiplies and divides, since neither alone is exact for both 1 KiB and 1 ms.
type suffix struct {
	unit        Unit
	times, over float64
}

// suffixes are those of Grafana's formatted data.
var suffixes = func() map[string]suffix {
	const day = 24 * 60 * 60
	all := map[string]suffix{"": {Plain, 1, 1}, "%": {Ratio, 1, 100}}
	for i, word := range []string{"K", "Mil", "Bil", "Tri"} {
		all[word] = suffix{Short, math.Pow10(3 * (i + 1)), 1}
	}
	for base, prefixes := range map[float64][]string{1000: {"", "k", "M", "G", "T", "P"}, 1024: {"", "Ki", "Mi", "Gi", "Ti", "Pi"}} {
		for i, prefix := range prefixes {
			size := math.Pow(base, float64(i))
			all[prefix+"B"], all[prefix+"B/s"] = suffix{Bytes, size, 1}, suffix{BytesPerSecond, size, 1}
		}
	}
	for word, parts := range map[string]float64{"ns": 1e9, "µs": 1e6, "μs": 1e6, "us": 1e6, "ms": 1e3, "s": 1} {
		all[word] = suffix{Seconds, 1, parts}
	}
	for word, size := range map[string]float64{"min": 60, "hour": 3600, "day": day, "week": 7 * day, "year": 365.2422 * day} {
		all[word], all[word+"s"] = suffix{Seconds, size, 1}, suffix{Seconds, size, 1}
	}
	for _, word := range []string{"ops", "ops/s", "req/s", "c/s"} {
		for i, prefix := range []string{"", "K", "M", "B"} {
			all[prefix+word] = suffix{PerSecond, math.Pow10(3 * i), 1}
		}
	}
	return all
}()

// unit returns the one unit of a column's cells. Beside "1 GiB", a bare "512" could be anything.
func (g *grid) unit(column int) (Unit, error) {
	unit, example := Plain, ""
	for _, row := range g.rows {
		cell, own := row.cell(column), Plain
		if isMissing(cell) || cell == "0" {
			continue
		}
		if strings.TrimRight(cell, "0123456789.,") == cell {
			_, written := bare(cell)
			if own = written.unit; own == Plain {
				continue // it is no number, which is said when it is read
			}
		}
		if example != "" && own != unit && max(own, unit) > Ratio {
			return 0, fmt.Errorf("line %d, column %q: %q and %q have different kinds of unit; write the column in one",
				row.line, g.header.cells[column], clip(cell), clip(example))
		}
		if example == "" || own > unit {
			unit, example = own, cell
		}
	}
	return unit, nil
}
