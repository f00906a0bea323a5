// Package features turns OpenTelemetry metrics into samples.
//
// Data flows one way. The scanner keeps the points that some dialect knows and
// finds their source, which is one producer's view of one entity. A source
// gathers points into rounds and closes each into a report. An entity joins the
// reports of its sources, and of its container, into a sample.
package features

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/topology"
)

const (
	// A round that is incomplete waits for half a step, within these bounds.
	minWait = 2 * time.Second
	maxWait = 15 * time.Second

	sweepInterval = time.Minute
)

// Extractor turns a stream of metrics into samples. It neither changes nor
// keeps its input, and is not safe for concurrent use. A batch that it returns
// is valid until the next call.
type Extractor struct {
	registry  *registry
	scanner   scanner
	workloads *workloads
	stats     Stats

	requests uint64
	open     []*source // with a round open, and some whose round has just closed
	touched  []*source // by the request being added
	closed   []*source // scratch space for finish
	swept    instant
	batch    sample.Batch
}

// NewExtractor returns an Extractor that has seen nothing. cfg must be valid.
func NewExtractor(cfg config.Input) *Extractor {
	x := &Extractor{registry: newRegistry(cfg), workloads: newWorkloads(cfg)}
	x.scanner = scanner{registry: x.registry, stats: &x.stats, custom: customCatalog(cfg), workloadAttribute: cfg.WorkloadAttribute}
	return x
}

// Add returns the samples that md completes. now is the time of arrival. If it
// is zero the data's timestamps are trusted and drive expiry, with no Tick.
func (x *Extractor) Add(md pmetric.Metrics, now time.Time) sample.Batch {
	x.startBatch()
	x.requests++
	x.registry.clock = cmp.Or(instantOf(now), x.registry.clock)
	points := x.scanner.scan(md, instantOf(now))
	if now.IsZero() {
		x.registry.clock = cmp.Or(x.scanner.latest, x.registry.clock)
	}

	for i := range points {
		prefetchSeries(points[i:])
		x.addPoint(&points[i])
	}
	for i, src := range x.touched {
		prefetchSources(x.touched[i+1:])
		if src.round.isOpen() && src.isComplete() {
			x.finish(src)
		}
	}
	for _, src := range x.touched {
		if src.round.isOpen() && !src.listed {
			x.open, src.listed = append(x.open, src), true
		}
	}
	clear(x.touched)
	x.touched = x.touched[:0]

	if now.IsZero() {
		x.expire()
	}
	return x.batch
}

// Tick returns the samples that have waited long enough for their missing
// points, and forgets what has fallen silent. Call it about once a second.
func (x *Extractor) Tick(now time.Time) sample.Batch {
	x.startBatch()
	x.registry.clock = instantOf(now)
	x.expire()
	return x.batch
}

// Flush returns the samples that are still waiting, at the end of the input.
func (x *Extractor) Flush() sample.Batch {
	x.startBatch()
	x.finishOpen(func(*source) bool { return true })
	return x.batch
}

// Stats returns the counts so far.
func (x *Extractor) Stats() Stats {
	stats := x.stats
	stats.Entities = x.registry.entities
	return stats
}

func (x *Extractor) startBatch() {
	x.batch = sample.Batch{Samples: x.batch.Samples[:0], Scales: x.batch.Scales[:0]}
}

func (x *Extractor) addPoint(p *point) {
	src := p.source
	if src.request != x.requests {
		src.request, src.scanned = x.requests, 0
		x.touched = append(x.touched, src)
		if src.awaitsProof() {
			x.registry.accompany(src)
		}
	}
	if p.route.Auxiliary && src.isBystander() {
		src.seen = x.registry.clock
		return
	}
	known, reason, endsRound := src.admit(p)
	if endsRound {
		x.finish(src)
		known, reason, _ = src.admit(p) // closing may have moved the series
	}
	if reason == usable {
		reason = src.add(p, known)
		src.seen = x.registry.clock
	}
	x.stats.count(reason)
}

// finish closes the round of src and emits what it gives. The complete rounds
// of the same replica close with it, so that a JVM and its container that were
// measured together see each other's new values.
func (x *Extractor) finish(src *source) {
	src.close()
	if src.entity == nil {
		if src.counts != nil {
			x.emitScale(src)
		}
		return
	}

	x.closed = append(x.closed[:0], src)
	for _, e := range src.entity.replica.entities {
		for _, other := range e.sources {
			if other.round.isOpen() && other.isComplete() {
				other.close()
				x.closed = append(x.closed, other)
			}
		}
	}
	x.registry.inform(src.entity.replica)
	for _, src := range x.closed {
		x.emitSample(src)
	}
}

func (x *Extractor) emitSample(src *source) {
	e := src.entity
	s, ok := e.sample(src)
	if !ok {
		return
	}
	w := x.workload(s.Entity.Workload, e.kind)
	if w == nil {
		return
	}
	s.Entity.Workload, s.History = w.name, src.history
	if s.Release == "" {
		s.Release = w.oldestStart(e)
	}
	x.batch.Samples = append(x.batch.Samples, s)
	if !e.counted {
		e.counted = true
		x.registry.entities++
	}
}

// workload returns the workload that the user's settings make of a name, or
// nil if they leave it out or there is no room.
func (x *Extractor) workload(name topology.Workload, kind topology.Kind) *workload {
	w, full := x.workloads.find(name, kind, x.registry.clock)
	if full {
		x.stats.count(OverLimit)
	}
	return w
}

func (x *Extractor) finishOpen(due func(*source) bool) {
	x.open = slices.DeleteFunc(x.open, func(src *source) bool {
		if src.round.isOpen() && due(src) {
			x.finish(src)
		}
		src.listed = src.round.isOpen()
		return !src.listed
	})
}

func (x *Extractor) expire() {
	now := x.registry.clock
	x.finishOpen(func(src *source) bool { return now-src.seen >= min(max(src.step/2, minWait), maxWait) })

	interval := sweepInterval
	if x.registry.crowded {
		interval /= 12
	}
	if (now - x.swept).Abs() >= interval {
		x.registry.sweep()
		x.workloads.forget(now - directoryIdle)
		x.swept = now
	}
}
