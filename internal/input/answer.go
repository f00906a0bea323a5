package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/foreshock/foreshock/internal/input/resample"
	"github.com/foreshock/foreshock/internal/sample"
)

// An answer is what Prometheus' query API gave, or any part that jq may have
// left of it: its data, or one series of its result.
type answer struct {
	Status, Error string
	Data          *answer

	ResultType string
	Result     json.RawMessage

	Metric     model.Metric
	Value      *model.SamplePair
	Values     []model.SamplePair
	Histogram  *model.SampleHistogramPair
	Histograms []model.SampleHistogramPair
}

// answers gathers the series of a file.
type answers struct {
	matrix model.Matrix
	byID   map[model.Fingerprint]*model.SampleStream
}

// readAnswers reads any number of saved answers.
func readAnswers(text io.Reader, name string, recognize func(string) bool) (content, error) {
	whole, err := io.ReadAll(io.LimitReader(text, maxWhole+1))
	if err != nil {
		return content{}, atLine(bytes.Count(whole, newline)+1, err)
	} else if len(whole) > maxWhole {
		return content{}, errTooLarge
	}
	all := answers{byID: map[model.Fingerprint]*model.SampleStream{}}
	splitValues(whole, 1, func(r *request) bool {
		if err = r.err; err == nil {
			var a answer
			if err = cmp.Or(decodeAnswer(r.text, &a), all.add(&a)); err != nil {
				err = atLine(r.line, err)
			}
		}
		return err == nil
	})
	if err != nil {
		return content{}, err
	}
	matrix, strays := trimStrays(all.matrix)
	if len(matrix) == 0 {
		return content{}, errors.New("is the answer to a query that matched no series; check its labels and its time range")
	}
	e, err := answerExport(matrix, name, recognize)
	return content{export: e, strays: strays}, err
}

func decodeAnswer(text []byte, into any) error {
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("not an answer of Prometheus' query API: %.200s", err.Error()) // it may quote much of the file
	}
	return nil
}

func (all *answers) add(a *answer) error {
	switch {
	case a.Status == "error":
		return fmt.Errorf("the server refused the query, saying %.200q; mend the query and save its answer again", a.Error)
	case a.Data != nil:
		return all.add(a.Data)
	case a.ResultType == "scalar" || a.ResultType == "string":
		return fmt.Errorf("the query gave a %s, which has no series; ask for a metric by its name", a.ResultType)
	case a.Result != nil:
		var result []answer
		if err := decodeAnswer(a.Result, &result); err != nil {
			return err
		}
		for i := range result {
			if err := all.addSeries(&result[i]); err != nil {
				return err
			}
		}
		return nil
	}
	return all.addSeries(a)
}

// addSeries takes a native histogram as the sum and the count of a classic one.
func (all *answers) addSeries(a *answer) error {
	if a.Metric == nil {
		return errors.New(`not an answer of Prometheus' query API: expected "data", "result" or "metric"`)
	}
	if a.Value != nil {
		a.Values = append(a.Values, *a.Value)
	}
	if a.Histogram != nil {
		a.Histograms = append(a.Histograms, *a.Histogram)
	}
	var sums, counts []model.SamplePair
	for _, pair := range a.Histograms {
		if h := pair.Histogram; h != nil {
			sums = append(sums, model.SamplePair{Timestamp: pair.Timestamp, Value: model.SampleValue(h.Sum)})
			counts = append(counts, model.SamplePair{Timestamp: pair.Timestamp, Value: model.SampleValue(h.Count)})
		}
	}
	return cmp.Or(all.extend(a.Metric, "", a.Values), all.extend(a.Metric, "_sum", sums), all.extend(a.Metric, "_count", counts))
}

func (all *answers) extend(labels model.Metric, suffix model.LabelValue, pairs []model.SamplePair) error {
	if len(pairs) == 0 {
		return nil
	}
	if i := slices.IndexFunc(pairs, func(p model.SamplePair) bool { return p.Timestamp < 0 || p.Timestamp >= latestMillisecond }); i >= 0 {
		return fmt.Errorf("%v is no time in seconds since 1970", pairs[i].Timestamp)
	}
	for i := range pairs {
		pairs[i].Timestamp = max(pairs[i].Timestamp, 1) // 0 stands for none
	}
	if suffix != "" {
		labels = labels.Clone()
		labels[model.MetricNameLabel] += suffix
	}
	id := labels.Fingerprint()
	if all.byID[id] == nil {
		all.byID[id] = &model.SampleStream{Metric: labels}
		all.matrix = append(all.matrix, all.byID[id])
	}
	all.byID[id].Values = append(all.byID[id].Values, pairs...)
	return nil
}

// answerExport keeps the series without a name as custom ones. Those with an
// unknown name are kept only where there is nothing else to read, because a
// query for all of a job's series brings hundreds.
func answerExport(matrix model.Matrix, name string, recognize func(string) bool) (*export, error) {
	e := &export{name: name}
	all, nameless := map[string][]model.SamplePair{}, map[string][]model.SamplePair{}
	for _, stream := range matrix {
		sortByTime(stream.Values)
		feature := stream.Metric.String()
		all[feature] = stream.Values
		switch {
		case nameOf(stream.Metric) == "":
			if disagrees(stream.Values) {
				return nil, fmt.Errorf("two answers have different values for %.200s, a series without a name; save each query in a file of its own", feature)
			}
			nameless[feature] = stream.Values
			e.note = "series without a __name__, as rate(), sum() and arithmetic leave them, are read as custom features. " + bareNamesAdvice
		case isKnown(stream.Metric, recognize):
			withJob(stream.Metric, name)
			e.known = append(e.known, &resample.Series{SampleStream: *stream, Counter: isCounter(stream)})
		}
	}
	e.rows = func(withKnown bool) iter.Seq2[time.Time, []sample.CustomValue] {
		if withKnown {
			return rowsOf(all)
		}
		return rowsOf(nameless)
	}
	return e, nil
}

func disagrees(pairs []model.SamplePair) bool {
	for i := 1; i < len(pairs); i++ {
		if pairs[i].Timestamp == pairs[i-1].Timestamp && !pairs[i].Value.Equal(pairs[i-1].Value) {
			return true
		}
	}
	return false
}

// rowsOf returns the finite values of the features at each time.
func rowsOf(features map[string][]model.SamplePair) iter.Seq2[time.Time, []sample.CustomValue] {
	rows := map[model.Time][]sample.CustomValue{}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		for i, pair := range features[name] {
			if value := float64(pair.Value); !math.IsNaN(value) && !math.IsInf(value, 0) && (i == 0 || pair.Timestamp > features[name][i-1].Timestamp) {
				rows[pair.Timestamp] = append(rows[pair.Timestamp], sample.CustomValue{Name: name, Value: value})
			}
		}
	}
	return func(yield func(time.Time, []sample.CustomValue) bool) {
		for _, at := range slices.Sorted(maps.Keys(rows)) {
			if !yield(at.Time().UTC(), rows[at]) {
				return
			}
		}
	}
}
