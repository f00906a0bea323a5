// Package scrape reads a Prometheus endpoint, for the demo and for tests.
package scrape

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Series is one line of a page.
type Series struct {
	Name   string
	Labels map[string]string
	Value  float64
}

// String returns the series as the text format shows it.
func (s Series) String() string {
	metric := model.Metric{model.MetricNameLabel: model.LabelValue(s.Name)}
	for name, value := range s.Labels {
		metric[model.LabelName(name)] = model.LabelValue(value)
	}
	return metric.String() + " " + strconv.FormatFloat(s.Value, 'f', -1, 64)
}

// Page is one scrape, in order of name.
type Page []Series

// Get scrapes url.
func Get(ctx context.Context, url string) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err != nil {
		return nil, err
	}

	var page Page
	for _, name := range slices.Sorted(maps.Keys(families)) {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families[name])
		if err != nil {
			return nil, err
		}
		for _, sample := range samples {
			s := Series{string(sample.Metric[model.MetricNameLabel]), map[string]string{}, float64(sample.Value)}
			delete(sample.Metric, model.MetricNameLabel)
			for label, value := range sample.Metric {
				s.Labels[string(label)] = string(value)
			}
			page = append(page, s)
		}
	}
	return page, nil
}

// Select returns the series of a name that have the labels, given as names and
// values in turn.
func (p Page) Select(name string, labels ...string) Page {
	return slices.DeleteFunc(slices.Clone(p), func(s Series) bool {
		for pair := range slices.Chunk(labels, 2) {
			if s.Labels[pair[0]] != pair[1] {
				return true
			}
		}
		return s.Name != name
	})
}

// Value returns the value of the one series that Select finds, or else NaN.
func (p Page) Value(name string, labels ...string) float64 {
	if found := p.Select(name, labels...); len(found) == 1 {
		return found[0].Value
	}
	return math.NaN()
}
