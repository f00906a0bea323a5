package foreshockrouteprocessor

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features"
)

const routeAttribute = "foreshock.route"

// regroup moves the points of md into one copy of their resource for each route.
func regroup(md pmetric.Metrics) pmetric.Metrics {
	out := pmetric.NewMetrics()
	for _, rm := range md.ResourceMetrics().All() {
		s := splitter{out: out, resource: rm, router: features.NewRouter(rm.Resource().Attributes()), parts: map[string]*part{}}
		for _, s.scope = range rm.ScopeMetrics().All() {
			for _, s.metric = range s.scope.Metrics().All() {
				s.splitMetric()
			}
		}
	}
	return out
}

// A splitter takes one resource apart.
type splitter struct {
	out    pmetric.Metrics
	router *features.Router
	parts  map[string]*part

	// Where it has got to in the input.
	resource pmetric.ResourceMetrics
	scope    pmetric.ScopeMetrics
	metric   pmetric.Metric
}

// A part is the output for one route, with the input that its latest scope and metric are copies of.
type part struct {
	resource         pmetric.ResourceMetrics
	scope, scopeOf   pmetric.ScopeMetrics
	metric, metricOf pmetric.Metric
}

func (s *splitter) splitMetric() {
	switch s.metric.Type() {
	case pmetric.MetricTypeGauge:
		move(s, func(m pmetric.Metric) pmetric.NumberDataPointSlice { return m.Gauge().DataPoints() })
	case pmetric.MetricTypeSum:
		move(s, func(m pmetric.Metric) pmetric.NumberDataPointSlice { return m.Sum().DataPoints() })
	case pmetric.MetricTypeHistogram:
		move(s, func(m pmetric.Metric) pmetric.HistogramDataPointSlice { return m.Histogram().DataPoints() })
	case pmetric.MetricTypeExponentialHistogram:
		move(s, func(m pmetric.Metric) pmetric.ExponentialHistogramDataPointSlice {
			return m.ExponentialHistogram().DataPoints()
		})
	case pmetric.MetricTypeSummary:
		move(s, func(m pmetric.Metric) pmetric.SummaryDataPointSlice { return m.Summary().DataPoints() })
	case pmetric.MetricTypeEmpty:
	}
}

type dataPoint[P any] interface {
	Attributes() pcommon.Map
	MoveTo(P)
}

type dataPoints[P, S any] interface {
	All() iter.Seq2[int, P]
	AppendEmpty() P
	MoveAndAppendTo(S)
}

func move[P dataPoint[P], S dataPoints[P, S]](s *splitter, pointsOf func(pmetric.Metric) S) {
	// Without its points, the metric is the pattern for its copies.
	held := pmetric.NewMetric()
	setType(held, s.metric.Type())
	pointsOf(s.metric).MoveAndAppendTo(pointsOf(held))
	for _, point := range pointsOf(held).All() {
		point.MoveTo(pointsOf(s.copyFor(s.router.Route(s.metric.Name(), point.Attributes()))).AppendEmpty())
	}
}

func setType(m pmetric.Metric, t pmetric.MetricType) {
	switch t {
	case pmetric.MetricTypeSum:
		m.SetEmptySum()
	case pmetric.MetricTypeHistogram:
		m.SetEmptyHistogram()
	case pmetric.MetricTypeExponentialHistogram:
		m.SetEmptyExponentialHistogram()
	case pmetric.MetricTypeSummary:
		m.SetEmptySummary()
	default:
		m.SetEmptyGauge()
	}
}

// copyFor returns the route's copy of the current metric.
func (s *splitter) copyFor(route string) pmetric.Metric {
	p := s.parts[route]
	if p == nil {
		p = &part{resource: s.out.ResourceMetrics().AppendEmpty()}
		s.resource.Resource().CopyTo(p.resource.Resource())
		p.resource.SetSchemaUrl(s.resource.SchemaUrl())
		p.resource.Resource().Attributes().PutStr(routeAttribute, route)
		s.parts[route] = p
	}
	if p.scopeOf != s.scope {
		p.scope, p.scopeOf = p.resource.ScopeMetrics().AppendEmpty(), s.scope
		s.scope.Scope().CopyTo(p.scope.Scope())
		p.scope.SetSchemaUrl(s.scope.SchemaUrl())
	}
	if p.metricOf != s.metric {
		p.metric, p.metricOf = p.scope.Metrics().AppendEmpty(), s.metric
		s.metric.CopyTo(p.metric)
	}
	return p.metric
}
