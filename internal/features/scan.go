package features

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
)

// maxSkew is how far ahead of ours a producer's clock may be. A point from
// further ahead would make all the right ones after it late.
const maxSkew = 10 * time.Minute

// A scanner reduces a request to the points that some dialect knows.
type scanner struct {
	registry *registry
	stats    *Stats

	now       instant // of arrival; 0 offline
	points    []point
	latest    instant // of the points
	unordered bool    // some source's points go back in time
}

// A subject is an identity with its hash.
type subject struct {
	identity.Identity
	hash uint64
}

// scan returns the points of md, those of each source in time order. They are
// valid until the next call.
func (s *scanner) scan(md pmetric.Metrics, now instant) []point {
	clear(s.points) // so that forgotten sources can be collected
	s.now, s.points, s.latest, s.unordered = now, s.points[:0], 0, false
	for _, rm := range md.ResourceMetrics().All() {
		s.scanResource(rm)
	}
	if s.unordered {
		slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.time, b.time) })
	}
	return s.points
}

func (s *scanner) scanResource(rm pmetric.ResourceMetrics) {
	var resource subject // read only if a metric needs it
	for _, sm := range rm.ScopeMetrics().All() {
		for _, m := range sm.Metrics().All() {
			matches := dialect.Lookup(m.Name())
			if len(matches) == 0 {
				s.stats.Unrelated++
				continue
			}
			if resource.hash == 0 {
				resource.Overlay(rm.Resource().Attributes())
				resource.hash = resource.Hash()
			}
			for i := range matches {
				s.scanMetric(m, &matches[i], &resource)
			}
		}
	}
}

func (s *scanner) scanMetric(m pmetric.Metric, match *dialect.Match, resource *subject) {
	scale := match.Scale(m.Unit())
	var shared *source // of the points that name no subject of their own
	for i := range pointCount(m) {
		var p point
		attrs := p.read(m, i)
		if p.route = match.Route(attrs); p.route == nil {
			continue
		}
		if reason := s.date(&p); reason != usable {
			s.stats.count(reason)
			continue
		}
		p.flaw = p.check()
		if match.Part == dialect.CountPart {
			p.value, p.count = 0, p.value
		}
		p.value *= scale

		hash, namesSubject := hashAttributes(attrs)
		p.key = seriesKey(p.route, hash+uint64(match.Part))
		switch {
		case namesSubject:
			own := *resource
			own.Overlay(attrs)
			own.hash = own.Hash()
			p.source = s.registry.source(&own, match, p.flaw == usable)
		case shared == nil:
			shared = s.registry.source(resource, match, p.flaw == usable)
			fallthrough
		default:
			p.source = shared
		}
		s.keep(&p, attrs)
	}
}

// date gives a point without a timestamp one, and rejects an impossible one.
func (s *scanner) date(p *point) Reason {
	p.time = cmp.Or(p.time, s.now, s.registry.clock)
	switch {
	case p.time == 0:
		return NoTime
	case p.time == math.MaxInt64, s.now != 0 && p.time > s.now+maxSkew:
		return Future
	}
	return usable
}

func (s *scanner) keep(p *point, attrs pcommon.Map) {
	src := p.source
	if src == nil {
		if p.flaw == usable {
			p.flaw = OverLimit
		}
		s.stats.count(p.flaw)
		return
	}
	if key := src.dialect.ProblemKey; key != "" && p.flaw == usable {
		if reason, ok := attrs.Get(key); ok && reason.Str() != src.problem {
			src.problem = strings.Clone(reason.Str())
		}
	}
	s.unordered = s.unordered || p.time < src.scanned-minTolerance
	src.scanned = p.time
	s.latest = max(s.latest, p.time)
	s.points = append(s.points, *p)
}

// hashAttributes returns a hash that does not depend on the attributes' order,
// and whether any of them says whom the point describes.
func hashAttributes(attrs pcommon.Map) (hash uint64, namesSubject bool) {
	for key, value := range attrs.All() {
		if identity.IsKey(key) {
			namesSubject = true
			continue
		}
		hash += (xxhash.Sum64String(key) | 1) * hashValue(value)
	}
	return hash, namesSubject
}

func hashValue(v pcommon.Value) uint64 {
	if v.Type() == pcommon.ValueTypeInt { // such as a status code, whose text would be allocated
		return uint64(v.Int()) + 1
	}
	return xxhash.Sum64String(v.AsString())
}
