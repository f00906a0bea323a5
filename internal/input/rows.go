package input

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/input/resample"
	"github.com/foreshock/foreshock/internal/input/table"
	"github.com/foreshock/foreshock/internal/sample"
)

// readTable reads the columns that are headed by known series as those, and
// the others as the features of one custom entity.
func readTable(text io.Reader, name string, recognize func(string) bool) (content, error) {
	whole, err := newLines(text, maxTextLine).appendRest(nil)
	if err != nil {
		return content{}, err
	}
	t, err := table.Parse(whole, "label") // the answers of a labelled data set are no feature
	if err != nil {
		return content{}, err
	}
	e, headers := &export{name: name}, seriesHeaders(t.Columns, name, recognize)
	for column, labels := range headers {
		if labels != nil {
			e.known = append(e.known, columnSeries(t, column, labels))
		} else if parseHeader(t.Columns[column]) != nil && e.note == "" {
			e.note = fmt.Sprintf("columns that name no known metric, such as %.100s, are read as custom features. %s", t.Columns[column], bareNamesAdvice)
		}
	}
	e.rows = func(withKnown bool) iter.Seq2[time.Time, []sample.CustomValue] {
		return func(yield func(time.Time, []sample.CustomValue) bool) {
			for _, row := range t.Rows {
				values := make([]sample.CustomValue, 0, len(row.Values))
				for i, value := range row.Values {
					if !math.IsNaN(value) && (withKnown || headers[i] == nil) {
						values = append(values, sample.CustomValue{Name: t.Columns[i], Value: value})
					}
				}
				if len(values) > 0 && !yield(row.Time, values) {
					return
				}
			}
		}
	}
	return content{export: e, strays: t.Strays}, nil
}

// seriesHeaders returns the labels of each column that is a known series, and
// nil for the others. A name without labels may be a coincidence, so it counts
// only in a table of nothing else, in which every column is of use.
func seriesHeaders(columns []string, job string, recognize func(string) bool) []model.Metric {
	headers := make([]model.Metric, len(columns))
	var bare model.Matrix
	for i, text := range columns {
		if labels := parseHeader(text); labels != nil && isKnown(labels, recognize) {
			headers[i] = withJob(labels, job)
		} else if recognize(text) {
			labels = withJob(model.Metric{model.MetricNameLabel: model.LabelValue(text)}, job)
			bare = append(bare, &model.SampleStream{Metric: labels, Values: []model.SamplePair{{Value: 1}}})
		}
	}
	if len(bare) == len(columns) {
		if found := subjectsOf(bare, nil); len(found.entities) > 0 && found.unused <= 0 {
			for i, stream := range bare {
				headers[i] = stream.Metric
			}
		}
	}
	return headers
}

func isKnown(labels model.Metric, recognize func(string) bool) bool {
	return nameOf(labels) == promql.TargetInfo || recognize(nameOf(labels))
}

// Grafana writes name{a="b"}, {__name__="name", a="b"} or name {a="b"}, by the
// legend's setting and its own version. Only in the first is a value escaped.
var (
	seriesHeader = regexp.MustCompile(`^([^{}]*)\{(.*)\}$`)
	headerLabel  = regexp.MustCompile(`^\s*(?:"?([^\s"=,]+)"?\s*=\s*)?("(?:[^\\]|\\.)*?")\s*(?:,|$)`)
)

// parseHeader returns the labels of a header that has some, or else nil.
func parseHeader(text string) model.Metric {
	parts := seriesHeader.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	labels := model.Metric{model.MetricNameLabel: model.LabelValue(strings.TrimSpace(parts[1]))}
	for rest := parts[2]; strings.TrimSpace(rest) != ""; {
		label := headerLabel.FindStringSubmatch(rest)
		if label == nil {
			return nil
		}
		value, err := strconv.Unquote(label[2])
		if err != nil {
			value = label[2][1 : len(label[2])-1]
		}
		labels[model.LabelName(cmp.Or(label[1], model.MetricNameLabel))], rest = model.LabelValue(value), rest[len(label[0]):]
	}
	return labels
}

// columnSeries undoes Grafana's formatting: 2 s is 2000 in a series of milliseconds.
func columnSeries(t *table.Table, column int, labels model.Metric) *resample.Series {
	counter, scale := describe(labels)
	unit, words := t.Units[column], strings.Split(nameOf(labels), "_")
	switch {
	case unit == table.Ratio && (slices.Contains(words, "percent") || slices.Contains(words, "percentage")):
		scale = 0.01
	case unit == table.Bytes && slices.Contains(words, "MiB"):
		scale = 1 << 20
	case unit != table.Seconds && unit != table.Bytes:
		scale = 1
	}
	s := &resample.Series{Counter: counter, Rounded: unit != table.Plain}
	s.Metric = labels
	for _, row := range t.Rows {
		if value := row.Values[column]; !math.IsNaN(value) {
			s.Values = append(s.Values, model.SamplePair{Timestamp: model.TimeFromUnixNano(row.Time.UnixNano()), Value: model.SampleValue(value / scale)})
		}
	}
	return s
}
