package features

import (
	"maps"
	"math"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features/dialect"
)

// Replicas may report under one identity, as Micrometer's OTLP registry has them
// do by default. Where each pushes a resource of its own, its start time tells
// it apart. Where their series have been mixed, all that is left is to say so.

// claims holds which process has each identity to itself, and the marks that tellApart leaves.
type claims map[uint64]claim

type claim struct {
	started, time instant // of the process, and of its latest report
	seen          instant // on the registry's clock
}

func (c claims) forget(cutoff instant) {
	maps.DeleteFunc(c, func(_ uint64, old claim) bool { return old.seen < cutoff })
}

// tellApart leaves the resource's identity to the first process that had it, and
// adds the start time to that of any other that is alive at the same time. It
// returns false for a part of a resource that could be any of theirs.
func (s *scanner) tellApart(rm pmetric.ResourceMetrics, resource *subject) bool {
	r, resourceMark := s.registry, ^resource.hash
	_, isShared := r.claims[resourceMark]
	p, of, found := s.startTime(rm, resource)
	if !found {
		return !isShared
	}
	if !of.MayBeShared() || !r.hasRoom(len(r.claims)) {
		return true
	}
	now := claim{instant(math.Round(p.value*1000)) * time.Millisecond, p.time, max(r.clock, p.time)}
	key, processMark := of.Hash(), of.Hash()+uint64(now.started)
	holder, isHeld := r.claims[key]
	_, isOther := r.claims[processMark]
	overlaps := now.started < holder.time-maxTolerance && holder.started < now.time-maxTolerance
	switch {
	case !isOther && (!isHeld || holder.started == now.started || !overlaps && !isShared):
		if now.time >= holder.time {
			r.claims[key] = now
		}
	default:
		r.claims[processMark], r.claims[resourceMark] = now, now
		resource.SetBirth(timeOf(now.started))
		resource.hash = resource.Hash()
	}
	return true
}

// startTime finds the point in which a pushed resource says when its JVM started, in seconds.
func (s *scanner) startTime(rm pmetric.ResourceMetrics, resource *subject) (p point, of subject, found bool) {
	for _, sm := range rm.ScopeMetrics().All() {
		for _, m := range sm.Metrics().All() {
			for _, match := range dialect.Lookup(m.Name()) {
				if match.Scraped || pointCount(m) != 1 || !needsProof(match.Dialect) {
					continue
				}
				p = point{}
				attrs := p.read(m, 0)
				if p.route = match.Route(attrs); p.route == nil || p.route.Terms[0].Slot != dialect.StartTime {
					continue
				}
				p.value *= match.Scale(m.Unit())
				if s.date(&p) == usable && p.check() == usable && p.value <= p.time.Seconds() {
					of = *resource
					of.Overlay(attrs)
					return p, of, true
				}
			}
		}
	}
	return p, of, false
}

// mixture notices a source whose rounds come from several processes: its start time keeps going back.
type mixture struct {
	started     instant // as the latest round stated it
	last, first instant // the two latest rounds in which it went back
}

func (m *mixture) note(started, now instant) {
	if started < m.started-startJitter {
		m.last, m.first = now, m.last
	}
	m.started = started
}

func (m *mixture) holds(now instant) bool { return m.first != 0 && now-m.first < 2*directoryIdle }
