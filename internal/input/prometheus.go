package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/foreshock/foreshock/internal/input/promql"
)

// readScrape reads Prometheus text or OpenMetrics. job names the target unless
// its labels do, and samples without a timestamp get the latest one in the file
// or else the time at which it was written.
func readScrape(text io.Reader, job string, written time.Time, recognize func(string) bool) (content, error) {
	e := exposition{job: job, recognize: recognize, parser: expfmt.NewTextParser(model.UTF8Validation), byText: map[string]*model.SampleStream{}}
	lines := newLines(text, maxTextLine)
	for lines.next() {
		if err := e.add(bytes.TrimSpace(lines.Bytes())); err != nil {
			return content{}, fmt.Errorf("line %d: not Prometheus text: %w", lines.number, err)
		}
		if e.size > maxWhole {
			return content{}, errTooLarge
		}
	}
	if err := lines.err(); err != nil {
		return content{}, err
	}
	return e.content(written), nil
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

// latestMillisecond is shortly before nanoseconds since 1970 overflow.
const latestMillisecond = 9e12

// stampedZero stands for a timestamp of 0, since 0 stands for none.
const stampedZero = 1000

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
		at, err := strconv.ParseFloat(string(fields[1]), 64)
		if err != nil || !(at >= 0 && at < latestMillisecond) {
			return pair, fmt.Errorf("%.40q is no timestamp", fields[1])
		}
		pair.Timestamp = max(model.Time(math.Round(at*1000)), stampedZero)
	}
	return pair, nil
}

// content returns the series with every sample's time, in order. Only the last
// line tells whether the file counts in seconds, as OpenMetrics does.
func (e *exposition) content(written time.Time) content {
	if !e.openMetrics {
		for _, stream := range e.matrix {
			for i := range stream.Values {
				stream.Values[i].Timestamp /= 1000
			}
		}
	}
	matrix, strays := trimStrays(e.matrix)
	if len(matrix) == 0 {
		return content{}
	}
	var latest model.Time
	for _, stream := range matrix {
		for _, pair := range stream.Values {
			latest = max(latest, pair.Timestamp)
		}
	}
	s := &savedScrape{matrix: matrix, dated: latest > stampedZero}
	if !s.dated {
		s.moveTo(written)
		return content{scrape: s}
	}
	earliest := latest
	for _, stream := range matrix {
		stream.Values[0].Timestamp = cmp.Or(stream.Values[0].Timestamp, latest) // no other can lack one
		if sortByTime(stream.Values); len(stream.Values) > 1 {
			earliest = min(earliest, stream.Values[0].Timestamp)
		}
	}
	s.period = Period{earliest.Time(), latest.Time()}
	return content{scrape: s, strays: strays}
}
