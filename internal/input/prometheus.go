package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// prometheusRecords reads one scrape, as one record for each minute that it covers.
// job names the target unless its labels do, and samples without a timestamp
// get the latest one in the file or else the time at which it was written.
func prometheusRecords(text io.Reader, job string, written time.Time, recognize func(string) bool) (iter.Seq2[record, error], error) {
	whole, err := newLines(text, maxTextLine).appendRest(nil, func(line []byte) bool {
		name := metricName(line)
		return name != "" && name != "target_info" && !recognize(name)
	})
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(classicText(whole)))
	if parse, ok := errors.AsType[expfmt.ParseError](err); ok {
		if strings.HasPrefix(parse.Msg, "second ") {
			parse.Msg += "; keep each scrape in a file of its own"
		}
		return nil, fmt.Errorf("line %d: not Prometheus text: %s", parse.Line, parse.Msg)
	} else if err != nil {
		return nil, err
	}

	s := scrape{job: job, info: map[target][]*dto.LabelPair{}, moments: map[int64]*moment{}}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			s.latest = max(s.latest, m.GetTimestampMs())
		}
	}
	s.latest = cmp.Or(s.latest, written.UnixMilli())
	for _, m := range families["target_info"].GetMetric() {
		s.info[s.targetOf(m)] = m.GetLabel()
	}
	delete(families, "target_info")
	for _, name := range slices.Sorted(maps.Keys(families)) {
		for _, m := range families[name].GetMetric() {
			s.add(families[name], m)
		}
	}

	return func(yield func(record, error) bool) {
		for _, ms := range slices.Sorted(maps.Keys(s.moments)) {
			if !yield(record{time: time.UnixMilli(ms), metrics: s.moments[ms].metrics}, nil) {
				return
			}
		}
	}, nil
}

// metricName returns the metric that a line is about, or "" if that is not plain to see.
func metricName(line []byte) string {
	if bytes.HasPrefix(line, []byte("# TYPE ")) || bytes.HasPrefix(line, []byte("# HELP ")) {
		line = line[len("# TYPE "):]
	}
	end := bytes.IndexAny(line, "{ \t\"#")
	return string(line[:max(end, 0)])
}

// A scrape converts samples as the Collector's Prometheus receiver does, but
// leaves out buckets and quantiles, which no feature needs.
type scrape struct {
	job     string
	latest  int64 // milliseconds
	info    map[target][]*dto.LabelPair
	moments map[int64]*moment
}

type target struct{ job, instance string }

// A moment is the samples of the minute up to some time. cAdvisor's are spread
// over many seconds, and belong with the limits that come without a timestamp.
type moment struct {
	metrics pmetric.Metrics
	targets map[target]pmetric.MetricSlice
}

func (s *scrape) targetOf(m *dto.Metric) target {
	t := target{job: s.job}
	for _, label := range m.GetLabel() {
		switch label.GetName() {
		case model.JobLabel:
			t.job = cmp.Or(label.GetValue(), t.job)
		case model.InstanceLabel:
			t.instance = label.GetValue()
		}
	}
	return t
}

// metricsOf returns the metrics of a target at a time.
func (s *scrape) metricsOf(t target, ms int64) pmetric.MetricSlice {
	ms += (s.latest - ms) % time.Minute.Milliseconds()
	at := s.moments[ms]
	if at == nil {
		at = &moment{pmetric.NewMetrics(), map[target]pmetric.MetricSlice{}}
		s.moments[ms] = at
	}
	if metrics, ok := at.targets[t]; ok {
		return metrics
	}
	rm := at.metrics.ResourceMetrics().AppendEmpty()
	attrs := rm.Resource().Attributes()
	attrs.PutStr("service.name", t.job)
	if t.instance != "" {
		attrs.PutStr("service.instance.id", t.instance)
	}
	putLabels(attrs, s.info[t])
	at.targets[t] = rm.ScopeMetrics().AppendEmpty().Metrics()
	return at.targets[t]
}

func (s *scrape) add(family *dto.MetricFamily, m *dto.Metric) {
	ms := cmp.Or(m.GetTimestampMs(), s.latest)
	metric := s.metricsOf(s.targetOf(m), ms).AppendEmpty()
	metric.SetName(family.GetName())

	var point interface {
		Attributes() pcommon.Map
		SetTimestamp(pcommon.Timestamp)
	}
	switch family.GetType() {
	case dto.MetricType_COUNTER:
		sum := metric.SetEmptySum()
		sum.SetIsMonotonic(true)
		sum.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
		dp := sum.DataPoints().AppendEmpty()
		dp.SetDoubleValue(m.GetCounter().GetValue())
		point = dp
	case dto.MetricType_HISTOGRAM, dto.MetricType_GAUGE_HISTOGRAM:
		histogram := metric.SetEmptyHistogram()
		histogram.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
		dp := histogram.DataPoints().AppendEmpty()
		dp.SetSum(m.GetHistogram().GetSampleSum())
		dp.SetCount(cmp.Or(m.GetHistogram().GetSampleCount(), uint64(m.GetHistogram().GetSampleCountFloat())))
		point = dp
	case dto.MetricType_SUMMARY:
		dp := metric.SetEmptySummary().DataPoints().AppendEmpty()
		dp.SetSum(m.GetSummary().GetSampleSum())
		dp.SetCount(m.GetSummary().GetSampleCount())
		point = dp
	default:
		dp := metric.SetEmptyGauge().DataPoints().AppendEmpty()
		dp.SetDoubleValue(cmp.Or(m.GetGauge().GetValue(), m.GetUntyped().GetValue()))
		point = dp
	}
	point.SetTimestamp(pcommon.NewTimestampFromTime(time.UnixMilli(ms)))
	putLabels(point.Attributes(), m.GetLabel())
}

func putLabels(attrs pcommon.Map, labels []*dto.LabelPair) {
	for _, label := range labels {
		if name := label.GetName(); name != model.JobLabel && name != model.InstanceLabel && label.GetValue() != "" {
			attrs.PutStr(name, label.GetValue())
		}
	}
}
