package features

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features/dialect"
	"github.com/foreshock/foreshock/internal/features/identity"
	"github.com/foreshock/foreshock/topology"
)

// maxSkew is how far ahead of ours a producer's clock may be. A point from
// further ahead would make all the right ones after it late.
const maxSkew = 10 * time.Minute

// A scanner reduces a request to the points that some dialect knows.
type scanner struct {
	registry          *registry
	stats             *Stats
	custom            dialect.Catalog // the user's series
	workloadAttribute string
	routes            dialect.Memo

	now       instant // of arrival; 0 offline
	points    []point
	scratch   subject
	nodes     []nodeMetric
	latest    instant // of the points
	history   bool    // of the metric being scanned
	scope     string  // the same
	unordered bool    // some source's points go back in time
}

// A subject is an identity with its hash.
type subject struct {
	identity.Identity
	hash  uint64
	attrs pcommon.Map // of its resource

	// The source of its latest point, which is most likely that of the next.
	source *source
}

// A nodeMetric waits for the end of its request, which may yet name its node.
type nodeMetric struct {
	metric   pmetric.Metric
	match    *dialect.Match
	resource subject
	scope    string
	history  bool
}

// scan returns the points of md, those of each source in time order. They are
// valid until the next call.
func (s *scanner) scan(md pmetric.Metrics, now instant) []point {
	before := s.points
	s.points, s.now, s.latest, s.unordered = s.points[:0], now, 0, false
	for _, rm := range md.ResourceMetrics().All() {
		s.scanResource(rm)
	}
	for i := range s.nodes {
		s.history, s.scope = s.nodes[i].history, s.nodes[i].scope
		s.scanMetric(s.nodes[i].metric, s.nodes[i].match, &s.nodes[i].resource)
	}
	clear(s.nodes)
	s.nodes = s.nodes[:0]
	if len(s.points) < len(before) {
		clear(before[len(s.points):]) // or it would keep their sources alive
	}
	if s.unordered {
		slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.time, b.time) })
	}
	return s.points
}

func (s *scanner) scanResource(rm pmetric.ResourceMetrics) {
	var resource subject // read only if a metric needs it
	var isUnclear bool   // whose it is
	for _, sm := range rm.ScopeMetrics().All() {
		s.history, s.scope = isHistory(sm), sm.Scope().Name()
		for _, m := range sm.Metrics().All() {
			known, custom := dialect.Lookup(m.Name()), s.custom.Lookup(m)
			if known == nil && custom == nil {
				s.stats.Unrelated++
				continue
			}
			if resource.hash == 0 {
				resource.attrs = rm.Resource().Attributes()
				resource.Overlay(resource.attrs)
				resource.hash = resource.Hash()
				isPushed := strings.Contains(m.Name(), ".") // a scrape's names have underscores
				isUnclear = isPushed && resource.MayBeShared() && !s.tellApart(rm, &resource)
			}
			if isUnclear {
				s.stats.Skipped[Duplicate] += uint64(pointCount(m))
				continue
			}
			s.scanMatches(m, known, &resource)
			s.scanMatches(m, custom, &resource)
		}
	}
}

func (s *scanner) scanMatches(m pmetric.Metric, matches []dialect.Match, resource *subject) {
	for i := range matches {
		if match := &matches[i]; match.Dialect.Kind == topology.Node {
			s.nodes = append(s.nodes, nodeMetric{m, match, *resource, s.scope, s.history})
		} else {
			s.scanMetric(m, match, resource)
		}
	}
}

func (s *scanner) scanMetric(m pmetric.Metric, match *dialect.Match, resource *subject) {
	d, scale := match.Dialect, match.Scale(m.Unit())
	for i := range pointCount(m) {
		p := new(point)
		attrs := p.read(m, i)
		if !match.Accepts(attrs) {
			continue
		}
		hash, namesSubject := hashAttributes(attrs, d.SeriesKeys)
		if d.SeriesKeys == nil && !namesSubject { // the hash is of all the attributes
			p.route = s.routes.Route(match, attrs, hash+match.Salt)
		} else {
			p.route = match.Route(attrs)
		}
		if p.route == nil {
			continue
		}
		if p.route.Form == dialect.Timer && match.Part == dialect.Whole && !p.timer { // a summary's quantile
			continue
		}
		of := resource
		if namesSubject || match.View() != nil || d.Kind == topology.Node {
			if of = s.subjectOf(match, resource, attrs); of == nil {
				continue
			}
		}
		if reason := s.date(p); reason != usable {
			s.stats.count(reason)
			continue
		}
		p.flaw = p.check()
		if d.Kind == "" && d.Controller == "" {
			s.stats.count(s.registry.note(&of.Identity, p.flaw))
			continue
		}
		if match.Part == dialect.CountPart {
			p.value, p.count = 0, p.value
		}
		p.value *= scale
		p.key = seriesKey(p.route, attrs, hash+match.Salt)

		if of.source == nil || of.source.channel != match.Channel || of.source.entity == nil {
			of.source = s.registry.source(of, match, p)
		}
		p.source = of.source
		s.chooseWorkload(p.source, attrs, resource.attrs)
		s.keep(p, attrs)
	}
}

// subjectOf returns whom a point describes, or nil if that is nothing to watch.
// The result is valid until the next call.
func (s *scanner) subjectOf(match *dialect.Match, resource *subject, attrs pcommon.Map) *subject {
	d, of := match.Dialect, &s.scratch
	*of = *resource
	if !of.See(match.View(), attrs) {
		return nil
	}
	if d.Kind == topology.Node {
		if of.Scraped = match.Scraped; d.CustomFeature == "" && of.IsApplication(s.scope) {
			return nil
		}
		of.BecomeNode(s.registry.directory.node)
	}
	of.hash, of.source = of.Hash(), nil
	return of
}

// chooseWorkload applies the attribute by which the user names workloads.
func (s *scanner) chooseWorkload(src *source, point, resource pcommon.Map) {
	if s.workloadAttribute == "" || src == nil || src.entity == nil || src.entity.replica.chosen != "" || src.dialect.View != nil {
		return
	}
	name := cmp.Or(identity.Label(point, s.workloadAttribute), identity.Label(resource, s.workloadAttribute))
	if name != "" && len(name) <= identity.MaxLength {
		src.entity.replica.chosen = strings.Clone(name)
		s.registry.noteAlias(src.entity.replica)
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
		if reason, ok := attrs.Get(key); ok && reason.Str() != src.problem && len(reason.Str()) <= identity.MaxLength {
			src.problem = strings.Clone(reason.Str())
		}
	}
	s.unordered = s.unordered || p.time < src.scanned-minTolerance
	src.scanned, src.history = p.time, s.history
	s.latest = max(s.latest, p.time)
	s.points = append(s.points, *p)
}

// hashAttributes returns a hash that does not depend on the attributes' order,
// and whether any of them says whom the point describes. Unless only is nil, it
// looks at no others.
func hashAttributes(attrs pcommon.Map, only []string) (hash uint64, namesSubject bool) {
	if only != nil {
		for _, key := range only {
			hash = 31*hash + xxh3.HashString(identity.Label(attrs, key))
		}
		return hash, false
	}
	for key, value := range attrs.All() {
		if keyHash := xxh3.HashString(key); identity.IsKey(keyHash) {
			namesSubject = true
		} else {
			hash += (keyHash | 1) * hashValue(value)
		}
	}
	return hash, namesSubject
}

func hashValue(v pcommon.Value) uint64 {
	if v.Type() == pcommon.ValueTypeInt { // such as a status code, whose text would be allocated
		return uint64(v.Int()) + 1
	}
	return xxh3.HashString(v.AsString())
}
