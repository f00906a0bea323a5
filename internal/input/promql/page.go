package promql

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// RequestSpan is how much of a server's page one request should hold. It keeps
// requests small, and a JVM's samples close to those of its container.
const RequestSpan = 10 * time.Second

// TargetInfo is the metric whose labels are a target's resource attributes.
const TargetInfo = "target_info"

// up is a metric that every target has, also those that Foreshock has no use for.
const up = "up"

// Page is the samples of a stretch of time.
type Page struct {
	End time.Time
	// Step is the shortest usual time between two samples of a series other than up, or 0.
	Step time.Duration

	series []series
	info   map[target][]model.Metric
}

// Addresses repeat from one cluster to the next.
type target struct{ job, instance, cluster model.LabelValue }

const clusterLabel = "cluster"

func targetOf(labels model.Metric) target {
	return target{labels[model.JobLabel], labels[model.InstanceLabel], labels[clusterLabel]}
}

// anywhere is the target without its cluster.
func (t target) anywhere() target { return target{job: t.job, instance: t.instance} }

// infoOf returns the labels of a target's target_info. Either may lack the cluster.
func (p *Page) infoOf(t target) model.Metric {
	for _, info := range slices.Backward(p.info[t.anywhere()]) {
		if in := info[clusterLabel]; in == t.cluster || in == "" || t.cluster == "" {
			return info
		}
	}
	return nil
}

func isAttribute(name model.LabelName) bool {
	return name != model.MetricNameLabel && name != model.JobLabel && name != model.InstanceLabel
}

type series struct {
	target
	id      model.Fingerprint
	name    string
	attrs   pcommon.Map
	timer   bool
	samples []sample
}

type sample struct {
	time         model.Time
	value, count float64 // of a native histogram, its sum and its count
}

// NewPage takes the samples out of a matrix. Each series must be in time order.
func NewPage(matrix model.Matrix) *Page {
	p := &Page{info: map[target][]model.Metric{}}
	for _, stream := range matrix {
		if stream.Metric[model.MetricNameLabel] == TargetInfo {
			t := targetOf(stream.Metric).anywhere()
			p.info[t] = append(p.info[t], stream.Metric)
		} else {
			p.add(stream)
		}
		*stream = model.SampleStream{} // so that the two are not both in memory
	}
	return p
}

func (p *Page) add(stream *model.SampleStream) {
	s := series{
		target: targetOf(stream.Metric), id: stream.Metric.Fingerprint(),
		name: string(stream.Metric[model.MetricNameLabel]), timer: len(stream.Values) == 0,
	}
	s.samples = make([]sample, 0, cmp.Or(len(stream.Values), len(stream.Histograms)))
	for _, pair := range stream.Values {
		s.samples = append(s.samples, sample{time: pair.Timestamp, value: float64(pair.Value)})
	}
	for _, pair := range stream.Histograms {
		if s.timer && pair.Histogram != nil {
			s.samples = append(s.samples, sample{pair.Timestamp, float64(pair.Histogram.Sum), float64(pair.Histogram.Count)})
		}
	}
	if n := len(s.samples); n > 2 && s.name != up {
		step := s.samples[n-1].time.Sub(s.samples[0].time) / time.Duration(n-1)
		p.Step = min(step, cmp.Or(p.Step, step))
	}

	s.attrs = pcommon.NewMap()
	s.attrs.EnsureCapacity(len(stream.Metric))
	for name, value := range stream.Metric {
		if isAttribute(name) {
			s.attrs.PutStr(string(name), string(value))
		}
	}
	p.series = append(p.series, s)
}

// Requests iterates, once, over the page as the Collector's Prometheus receiver
// would have given it, except that a server does not say which series are
// counters. Each request covers a span, and comes with its earliest time.
func (p *Page) Requests(span time.Duration) iter.Seq2[time.Time, pmetric.Metrics] {
	slices.SortStableFunc(p.series, func(a, b series) int {
		return cmp.Or(cmp.Compare(a.job, b.job), cmp.Compare(a.instance, b.instance), cmp.Compare(a.cluster, b.cluster), cmp.Compare(a.name, b.name))
	})
	return func(yield func(time.Time, pmetric.Metrics) bool) {
		for {
			if p.series = slices.DeleteFunc(p.series, func(s series) bool { return len(s.samples) == 0 }); len(p.series) == 0 {
				return
			}
			first := model.Latest
			for i := range p.series {
				first = min(first, p.series[i].samples[0].time)
			}
			if !yield(first.Time(), p.take(first.Add(span))) {
				return
			}
		}
	}
}

// take removes the samples before end.
func (p *Page) take(end model.Time) pmetric.Metrics {
	md := pmetric.NewMetrics()
	var (
		previous *series
		metrics  pmetric.MetricSlice
		metric   pmetric.Metric
	)
	for i := range p.series {
		for s := &p.series[i]; len(s.samples) > 0 && s.samples[0].time < end; s.samples, previous = s.samples[1:], s {
			newTarget := previous == nil || previous.target != s.target
			if newTarget {
				metrics = p.appendResource(md, s.target)
			}
			if newTarget || previous.name != s.name || previous.timer != s.timer {
				metric = s.appendMetric(metrics)
			}
			s.appendPoint(metric)
		}
	}
	return md
}

func (p *Page) appendResource(md pmetric.Metrics, t target) pmetric.MetricSlice {
	rm := md.ResourceMetrics().AppendEmpty()
	attrs := rm.Resource().Attributes()
	attrs.PutStr("service.name", string(t.job))
	attrs.PutStr("service.instance.id", string(t.instance))
	for name, value := range p.infoOf(t) {
		// A command line is long, and may hold secrets.
		if isAttribute(name) && !strings.HasPrefix(string(name), "process_command") {
			attrs.PutStr(string(name), string(value))
		}
	}
	return rm.ScopeMetrics().AppendEmpty().Metrics()
}

func (s *series) appendMetric(metrics pmetric.MetricSlice) pmetric.Metric {
	metric := metrics.AppendEmpty()
	metric.SetName(s.name)
	if s.timer {
		metric.SetEmptySummary()
	} else {
		metric.SetEmptyGauge()
	}
	return metric
}

func (s *series) appendPoint(metric pmetric.Metric) {
	one := s.samples[0]
	at := pcommon.NewTimestampFromTime(one.time.Time())
	if s.timer {
		point := metric.Summary().DataPoints().AppendEmpty()
		point.SetTimestamp(at)
		point.SetSum(one.value)
		point.SetCount(uint64(one.count))
		s.attrs.CopyTo(point.Attributes())
		return
	}
	point := metric.Gauge().DataPoints().AppendEmpty()
	point.SetTimestamp(at)
	point.SetDoubleValue(one.value)
	s.attrs.CopyTo(point.Attributes())
}
