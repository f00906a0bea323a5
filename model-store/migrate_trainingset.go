package modelstore

import (
	"math"
	"slices"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
)

// version is 1 for a set without signals beyond the clock, which means what it always did.
func (set *TrainingSet) version() int {
	if set.Raw || set.Group.Kind == topology.Custom {
		return 1
	}
	return 2
}

// A formerSignal is a column of version 1 whose meaning is gone.
type formerSignal struct {
	successor string // the column that takes its place, if any
	// value works out the successor from a row of version 1, in an episode of so many seconds.
	value func(row func(name string) float32, seconds float32) float32
}

var formerSignals = map[string]formerSignal{
	"compiling": {},
	"request_time": {signals.Latency.String(), func(row func(string) float32, seconds float32) float32 {
		const fewest = 3 // requests, for their mean to say anything
		if row("requests")*seconds >= fewest {
			return row("request_time") / row("requests")
		}
		return nan.Value()
	}},
	"young": {signals.Age.String(), func(row func(string) float32, _ float32) float32 {
		const settled = 60 * 60 // seconds, at which the signal stops
		if row("young") == 0 {
			return settled
		}
		return nan.Value()
	}},
	// Compilation was taken off, down to zero, and from a young JVM an amount that was not recorded.
	"cpu": {signals.CPU.String(), func(row func(string) float32, _ float32) float32 {
		cpu, compiling := row("cpu"), row("compiling")
		switch {
		case nan.Is(compiling):
			return cpu
		case row("young") == 1, cpu == 0 && compiling > 0:
			return nan.Value()
		default:
			return cpu + compiling
		}
	}},
}

// unchangedSignals is the rest of version 1's. Any other column is a custom series.
var unchangedSignals = []string{
	"time_of_day_sine", "time_of_day_cosine", "time_of_week_sine", "time_of_week_cosine", "requests", "allocation",
	"gc_time", "threads_blocked", "live_set", "threads", "threads_waiting", "metaspace_used", "direct_used", "open_files",
	"native_growth", "memory_used", "old_used", "cpu_capacity", "old_limit", "memory_limit",
}

// migrate turns a valid set of version 1's signals into one of today's.
func (set *TrainingSet) migrate() {
	formerNames, episodes := set.Names, set.Episodes
	set.Names, set.Episodes = nil, nil
	places := make([]int, len(formerNames)) // of the former columns, or -1
	for j, name := range formerNames {
		former, changed := formerSignals[name]
		switch {
		case changed && former.successor == "":
			places[j] = -1
			continue
		case changed:
			name = former.successor
		case !slices.Contains(unchangedSignals, name):
			name = signals.CustomColumn(set.Group.Kind, name)
		}
		places[j], set.Names = len(set.Names), append(set.Names, name)
	}
	for i := range episodes {
		if e := episodes[i].migrated(formerNames, places); len(e.Columns) > 0 {
			set.Episodes = append(set.Episodes, e)
		}
	}
}

func (e *Episode) migrated(names []string, places []int) Episode {
	next := Episode{Entity: e.Entity, First: e.First, Last: e.Last}
	for _, column := range e.Columns {
		if places[column] >= 0 {
			next.Columns = append(next.Columns, uint16(places[column]))
		}
	}
	for row := range slices.Chunk(e.Values, len(e.Columns)) {
		named := func(name string) float32 {
			if j := slices.IndexFunc(e.Columns, func(column uint16) bool { return names[column] == name }); j >= 0 {
				return row[j]
			}
			return nan.Value()
		}
		for j, column := range e.Columns {
			x := row[j]
			if former := formerSignals[names[column]]; former.value != nil {
				x = former.value(named, float32(e.Last-e.First))
			}
			if math.IsInf(float64(x), 0) {
				x = nan.Value()
			}
			if places[column] >= 0 {
				next.Values = append(next.Values, x)
			}
		}
	}
	return next
}
