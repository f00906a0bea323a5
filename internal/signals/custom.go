package signals

import "github.com/foreshock/foreshock/topology"

// CustomColumn returns the name of the column for a custom series in a kind of
// entity. That is its own name, unless a signal's column has it.
func CustomColumn(kind topology.Kind, series string) string {
	if s, ok := Named(series); ok && s < columnCount && kind != topology.Custom {
		return "custom_" + series
	}
	return series
}
