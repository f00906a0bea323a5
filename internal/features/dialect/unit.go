package dialect

// A unit decides which suffixes a metric's name may have, and its scale.
type unit uint8

const (
	unitless unit = iota
	things        // that are counted
	ratio
	bytes
	seconds
	milliseconds
	nanoseconds
	bareMilliseconds // from a producer that never states a unit
)

// scales gives, for each way to write a unit, its size in the base unit. The
// same words serve as a metric's unit and as the suffix of its name.
var scales = [...]map[string]float64{
	unitless: nil,
	things:   {"number": 1, "threads": 1, "classes": 1, "files": 1, "tasks": 1, "connections": 1},
	ratio:    {"ratio": 1},
	bytes:    {"bytes": 1},
	seconds:  times, milliseconds: times, nanoseconds: times,
	bareMilliseconds: nil,
}

var times = map[string]float64{
	"s": 1, "seconds": 1,
	"ms": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nanoseconds": 1e-9,
}

// assumed is each unit's own size.
var assumed = [...]float64{unitless: 1, things: 1, ratio: 1, bytes: 1, seconds: 1, milliseconds: 1e-3, nanoseconds: 1e-9, bareMilliseconds: 1e-3}

// onlyScale returns the unit's size if every way to write it has the same, and otherwise 0.
func (u unit) onlyScale() float64 {
	for _, scale := range scales[u] {
		if scale != assumed[u] {
			return 0
		}
	}
	return assumed[u]
}

const mebibyte = 1 << 20
