package verdict

import (
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/signals"
)

// Forecast is when a resource runs out if its climb goes on.
type Forecast struct {
	Resource string
	Seconds  float64

	cause Cause
	span  float32 // seconds that the climb has lasted
	near  bool    // reason enough for a warning, with or without a model
}

const (
	// notable is the share of a limit that a climb must cover to be a trend.
	notable = 0.1
	// tight is the share of a limit from which little room is left.
	tight = 0.7
	// A trend is trusted to go on for reach times as long as it has lasted.
	// Further off than farthestReach times, it is not even reported.
	reach, farthestReach = 1.5, 10
	// Further off than a day, there is nothing to wake anyone for.
	day = 24 * 60 * 60
)

type resource struct {
	name   string
	signal signals.Signal
	limit  float32
	cause  Cause
}

// forecast appends to dst a forecast for each resource that is climbing.
func forecast(dst []Forecast, e *Evidence) []Forecast {
	limits, now := &e.Tracker.Limits, &e.Tracker.Now
	if e.Kind != sample.JVM {
		dst, _ = resource{"container_memory", signals.Memory, limits.Memory, MemoryLeak}.forecast(dst, e)
		return dst
	}
	for _, r := range [...]resource{
		{"heap", signals.LiveSet, limits.Heap, HeapLeak},
		{"metaspace", signals.Metaspace, limits.Metaspace, ClassLeak},
		{"direct_memory", signals.Direct, limits.Direct, NativeLeak},
		{"file_descriptors", signals.OpenFiles, limits.OpenFiles, FileLeak},
	} {
		dst, _ = r.forecast(dst, e)
	}
	dst, leaking := resource{"container_memory", signals.Native, limits.Native, NativeLeak}.forecast(dst, e)
	// A heap that is still growing into its size is harmless if that size fits.
	if !leaking && limits.Pools+now[signals.Native] > limits.Memory {
		dst, _ = resource{"container_memory", signals.Memory, limits.Memory, MemoryLimit}.forecast(dst, e)
	}
	return dst
}

func (r resource) forecast(dst []Forecast, e *Evidence) ([]Forecast, bool) {
	t := e.Tracker
	if !(r.limit > 0 && t.Now[r.signal] > notable*r.limit) {
		return dst, false
	}
	climb, ok := t.Climb(r.signal, notable*r.limit)
	if !ok {
		return dst, false
	}
	seconds := max(0, (r.limit-climb.To.Value)/climb.Slope-(t.Elapsed()-climb.To.At))
	if seconds > farthestReach*climb.Span() {
		return dst, false
	}
	room := r.limit
	if r.signal == signals.LiveSet {
		room = t.Now[signals.OldLimit] // the collector struggles once that is full
	}
	// A level that the workload reaches in health, at its daily peak say, is no threat.
	unfamiliar := climb.To.Value > e.Findings[r.signal].Peak
	return append(dst, Forecast{
		Resource: r.name, Seconds: float64(seconds), cause: r.cause, span: climb.Span(),
		near: climb.To.Value > tight*room && unfamiliar && seconds < min(reach*climb.Span(), day),
	}), true
}
