package verdict

import (
	"github.com/foreshock/foreshock/internal/signals"
	"github.com/foreshock/foreshock/topology"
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
	cause  Cause
}

var jvmResources = []resource{
	{"heap", signals.LiveSet, HeapLeak},
	{"metaspace", signals.Metaspace, ClassLeak},
	{"direct_memory", signals.Direct, NativeLeak},
	{"threads", signals.Threads, ThreadLeak},
	{"file_descriptors", signals.OpenFiles, FileLeak},
}

// forecast appends to dst a forecast for each resource that is climbing.
func forecast(dst []Forecast, e *Evidence) []Forecast {
	if e.Kind != topology.JVM {
		return resource{"container_memory", signals.Memory, MemoryLeak}.forecast(dst, e)
	}
	for _, r := range jvmResources {
		dst = r.forecast(dst, e)
	}
	before := len(dst)
	dst = resource{"container_memory", signals.Native, NativeLeak}.forecast(dst, e)
	// A heap that is still growing into its size is harmless if that size fits.
	if t := e.Tracker; len(dst) == before && t.Limits.FullGrown > t.Limits.Of(signals.Memory) {
		dst = resource{"container_memory", signals.Memory, MemoryLimit}.forecast(dst, e)
	}
	return dst
}

func (r resource) forecast(dst []Forecast, e *Evidence) []Forecast {
	t := e.Tracker
	limit := t.Limits.Of(r.signal)
	if !(limit > 0 && t.Now[r.signal] > notable*limit) {
		return dst
	}
	f := &e.Findings[r.signal]
	climb, steady := t.Climb(r.signal, notable*limit)
	// Collections are too few to show a steady climb until late in a leak.
	sparse := r.signal == signals.LiveSet && f.Score > anomalous && t.Trend(r.signal).Record(0)
	if beyond, ok := t.Trend(r.signal).Above(f.Peak); ok && sparse && !steady {
		climb = beyond
	} else if !steady {
		return dst
	} else if ok && f.Watched && beyond.Span() > climb.Span()/2 {
		climb.Slope = beyond.Slope
	}
	until := func(level float32) float32 {
		return max(0, (level-climb.To.Value)/climb.Slope-(t.Elapsed()-climb.To.At))
	}
	if until(limit) > farthestReach*climb.Span() {
		return dst
	}
	// A level that the workload reaches in health, at its daily peak say, is no threat.
	unfamiliar := climb.To.Value > f.Peak
	near := steady && climb.To.Value > tight*limit && unfamiliar && until(limit) < min(reach*climb.Span(), day)
	if r.signal == signals.LiveSet {
		limit = t.Limits.Heap // the collector struggles once the old generation is full, but the JVM lives on
	}
	return append(dst, Forecast{Resource: r.name, Seconds: float64(until(limit)), cause: r.cause, span: climb.Span(), near: near})
}
