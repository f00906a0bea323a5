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

// claims holds what is known of the processes behind identities that may be shared.
type claims struct {
	holders map[uint64]claim // by identity, the process that has it to itself
	others  map[uint64]claim // by identity and start time, those that go by both
	shared  map[uint64]claim // the resources that have been seen to have others
}

type claim struct {
	started, time instant // of the process, and of its latest report
	step          time.Duration
	seen          instant // on the registry's clock
}

func newClaims() claims { return claims{map[uint64]claim{}, map[uint64]claim{}, map[uint64]claim{}} }

func (c *claims) forget(cutoff instant) {
	for _, m := range []map[uint64]claim{c.holders, c.others, c.shared} {
		maps.DeleteFunc(m, func(_ uint64, old claim) bool { return old.seen < cutoff })
	}
}

// tellApart leaves the resource's identity to the first process that had it, and
// adds the start time to that of any other that is alive at the same time. It
// returns false if it cannot tell whose the points are.
func (s *scanner) tellApart(rm pmetric.ResourceMetrics, resource *subject) bool {
	r, c := s.registry, &s.registry.claims
	_, isShared := c.shared[resource.hash]
	p, of, found := s.startTime(rm, resource)
	if !found {
		return !isShared
	}
	if !of.MayBeShared() || !r.hasRoom(len(c.holders)+len(c.others)) {
		return true
	}
	now := claim{started: instant(math.Round(p.value*1000)) * time.Millisecond, time: p.time, seen: max(r.clock, p.time)}
	key := of.Hash()
	holder, isHeld := c.holders[key]
	_, isOther := c.others[key+uint64(now.started)]
	overlaps := now.started < holder.time-maxTolerance && holder.started < now.time-maxTolerance
	switch {
	case holder.started == now.started:
		if now.step = now.time - holder.time; now.step > 0 {
			c.holders[key] = now
		}
	case isOther || isHeld && (overlaps || isShared):
		c.others[key+uint64(now.started)], c.shared[resource.hash] = now, now
		resource.SetBirth(timeOf(now.started))
		resource.hash = resource.Hash()
	case now.time < holder.time+holder.step-minTolerance: // only the holder's next report can tell a restart from a new replica
		return false
	default:
		c.holders[key] = now
	}
	return true
}

// startTime finds the point in which a pushed resource says when its JVM started, in seconds.
func (s *scanner) startTime(rm pmetric.ResourceMetrics, resource *subject) (p point, of subject, found bool) {
	for _, sm := range rm.ScopeMetrics().All() {
		for _, m := range sm.Metrics().All() {
			for _, match := range dialect.LookupStartTime(m.Name()) {
				if pointCount(m) != 1 {
					continue
				}
				p = point{}
				attrs := p.read(m, 0)
				if p.route = match.Route(attrs); p.route == nil {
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

func (m *mixture) holds(now instant) bool {
	const lately = 30 * time.Minute
	return m.first != 0 && now-m.first < lately
}
