package verdict

import (
	"slices"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/internal/trend"
	"github.com/foreshock/foreshock/topology"
)

// These faults are dangers: they need no model, so they are found at install and are never learned.

// nearlyFull is the share of a limit from which there is no room to speak of.
const nearlyFull = 0.9

// heapStaysFull asks for several collections in a row, since one reading may be mostly garbage.
func (q *inquiry) heapStaysFull() bool {
	const several = 3
	readings, full := q.Tracker.Trend(signals.LiveSet).Points, nearlyFull*q.Tracker.Limits.Of(signals.LiveSet)
	if !q.settings.Forecasts || len(readings) < several {
		return false
	}
	readings = readings[len(readings)-several:]
	if q.isOn {
		return slices.ContainsFunc(readings, func(p trend.Point) bool { return p.Value > full }) && q.share(signals.LiveSet) > tight
	}
	return !slices.ContainsFunc(readings, func(p trend.Point) bool { return !(p.Value > full) }) && q.share(signals.LiveSet) > nearlyFull
}

func (q *inquiry) collectorLabours() bool {
	tooMuch := float32(0.1) // of the time
	if q.isOn {             // collections come in bursts
		tooMuch /= 2
	}
	const severalTimes = 2.5
	return q.settings.Forecasts && q.now[signals.GCTime] > tooMuch || q.raised(signals.GCTime, severalTimes)
}

// memoryIsAtItsLimit is wary of the working set, which page cache takes to the
// limit harmlessly. A JVM's is passed over, and a container's once it has come back from there.
func (q *inquiry) memoryIsAtItsLimit() bool {
	const atLimit = 0.95
	share, f := q.share(signals.Memory), &q.Findings[signals.Memory]
	switch {
	case !q.settings.Forecasts || !(share > nearlyFull):
		return false
	case !q.Values.Has(sample.MemoryResident) && (q.Kind == topology.JVM || q.isHabit(Bout{Signal: signals.Memory, Level: nearlyFull * q.Tracker.Limits.Of(signals.Memory)})):
		return false
	}
	return share > atLimit || q.isOn || f.Watched && q.now[signals.Memory] > f.Peak+q.slack(signals.Memory)
}
