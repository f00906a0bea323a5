package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/foreshock/foreshock/internal/input/promql"
)

// scrapeSpan keeps a scrape in one request. cAdvisor's samples are spread over
// many seconds, and belong with the limits that come without a timestamp.
const scrapeSpan = time.Minute

// prometheusRecords reads Prometheus text or OpenMetrics. job names the target
// unless its labels do, and samples without a timestamp get the latest one in
// the file or else the time at which it was written.
func prometheusRecords(text io.Reader, job string, written time.Time, recognize func(string) bool) (iter.Seq2[record, error], error) {
	e := exposition{job: job, recognize: recognize, parser: expfmt.NewTextParser(model.UTF8Validation), byText: map[string]*model.SampleStream{}}
	lines := newLines(text, maxTextLine)
	for lines.next() {
		if err := e.add(bytes.TrimSpace(lines.Bytes())); err != nil {
			return nil, fmt.Errorf("line %d: not Prometheus text: %w", lines.number, err)
		}
		if e.size > maxWhole {
			return nil, errTooLarge
		}
	}
	if err := lines.err(); err != nil {
		return nil, err
	}
	page := promql.NewPage(e.dated(written))

	return func(yield func(record, error) bool) {
		for first, md := range page.Requests(scrapeSpan) {
			if !yield(record{time: first, metrics: md}, nil) {
				return
			}
		}
	}, nil
}

// An exposition gathers the known series of a file as a server would hold them.
// The labels of each are parsed once, however many samples it has.
type exposition struct {
	job       string
	recognize func(name string) bool
	parser    expfmt.TextParser

	byText      map[string]*model.SampleStream
	matrix      model.Matrix // with times in thousandths of the file's unit, or 0
	size        int          // roughly, in bytes of memory
	openMetrics bool
}

func (e *exposition) add(line []byte) error {
	if len(line) == 0 || line[0] == '#' {
		e.openMetrics = e.openMetrics || string(line) == "# EOF"
		return nil
	}
	text, rest := cutSeries(line)
	stream, known := e.byText[string(text)]
	if !known {
		var err error
		if stream, err = e.newSeries(text); stream == nil {
			return err
		}
	}
	pair, err := parseSample(rest)
	if err != nil {
		return err
	}
	if known && pair.Timestamp == 0 {
		return errors.New("a series is repeated without a timestamp; keep each scrape in a file of its own")
	}
	stream.Values = append(stream.Values, pair)
	e.size += 16
	return nil
}

// newSeries returns nil for a series that is of no use.
func (e *exposition) newSeries(text []byte) (*model.SampleStream, error) {
	// A name that needs quoting is inside the braces, and is left to the extractor.
	name, _, _ := bytes.Cut(text, []byte("{"))
	if name := string(bytes.TrimSpace(name)); name != "" && name != promql.TargetInfo && !e.recognize(name) {
		return nil, nil
	}
	families, err := e.parser.TextToMetricFamilies(bytes.NewReader(slices.Concat(text, []byte(" 0\n"))))
	if parse, ok := errors.AsType[expfmt.ParseError](err); ok {
		return nil, errors.New(parse.Msg)
	} else if err != nil {
		return nil, err
	}
	labels := model.Metric{model.JobLabel: model.LabelValue(e.job)}
	for name, family := range families {
		labels[model.MetricNameLabel] = model.LabelValue(name)
		for _, label := range family.GetMetric()[0].GetLabel() {
			if label.GetValue() != "" {
				labels[model.LabelName(label.GetName())] = model.LabelValue(label.GetValue())
			}
		}
	}
	stream := &model.SampleStream{Metric: labels}
	e.byText[string(text)], e.matrix = stream, append(e.matrix, stream)
	e.size += 2*len(text) + 500
	return stream, nil
}

// cutSeries splits a line after its name and labels.
func cutSeries(line []byte) (series, rest []byte) {
	end := bytes.IndexAny(line, "{ \t")
	if end < 0 {
		return line, nil
	}
	if !bytes.HasPrefix(bytes.TrimSpace(line[end:]), []byte("{")) {
		return line[:end], line[end:]
	}
	for quoted := false; end < len(line); end++ {
		switch c := line[end]; {
		case c == '\\':
			end++
		case c == '"':
			quoted = !quoted
		case c == '}' && !quoted:
			return line[:end+1], line[end+1:]
		}
	}
	return line, nil
}

func parseSample(text []byte) (pair model.SamplePair, err error) {
	text, _, _ = bytes.Cut(text, []byte("#")) // an exemplar
	fields := bytes.Fields(text)
	if len(fields) == 0 || len(fields) > 2 {
		return pair, errors.New("expected a value, and at most a timestamp after it")
	}
	value, err := strconv.ParseFloat(string(fields[0]), 64)
	if err != nil {
		return pair, fmt.Errorf("the value %.40q is no number", fields[0])
	}
	if pair.Value = model.SampleValue(value); len(fields) == 2 {
		const latest = 9e12 // milliseconds; nanoseconds overflow soon after
		at, err := strconv.ParseFloat(string(fields[1]), 64)
		if err != nil || !(at >= 0 && at < latest) {
			return pair, fmt.Errorf("%.40q is no timestamp", fields[1])
		}
		pair.Timestamp = model.Time(math.Round(at * 1000))
	}
	return pair, nil
}

// dated returns the series with every sample's time, in order. Only the last
// line tells whether the file counts in seconds, as OpenMetrics does.
func (e *exposition) dated(written time.Time) model.Matrix {
	var latest model.Time
	for _, stream := range e.matrix {
		for i := range stream.Values {
			if !e.openMetrics {
				stream.Values[i].Timestamp /= 1000
			}
			latest = max(latest, stream.Values[i].Timestamp)
		}
	}
	for _, stream := range e.matrix {
		first := &stream.Values[0].Timestamp // no other can lack one
		*first = cmp.Or(*first, latest, model.TimeFromUnixNano(written.UnixNano()))
		slices.SortStableFunc(stream.Values, func(a, b model.SamplePair) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	}
	return e.matrix
}
