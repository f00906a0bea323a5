// Package promql reads the series that Foreshock knows from a Prometheus
// server, or from anything with the same query API.
//
// It asks for raw samples, with range selectors. A range query would move them
// onto a grid, which distorts rates and repeats a dead container's last value
// for five minutes.
package promql

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

const (
	// A page is as long as holds about pageSamples, within these bounds.
	pageSamples  = 500_000
	shortestPage = 2 * time.Minute
	longestPage  = 6 * time.Hour
	// A page that is too much for the server is halved, down to this.
	desperatePage = 15 * time.Second

	probeSpan    = 5 * time.Minute // holds a sample at any supported step
	queryTimeout = 2 * time.Minute
)

// Client reads from one server, and never returns a sample twice. It is not
// safe for concurrent use.
type Client struct {
	api       v1.API
	labels    string
	recognize func(name string) bool

	pageSpan time.Duration
	latest   map[model.Fingerprint]model.Time
}

// NewClient returns a client for the series whose names recognize accepts and
// whose labels match, as in `cluster="eu"`.
func NewClient(address, labels string, transport http.RoundTripper, recognize func(name string) bool) (*Client, error) {
	if err := errors.Join(CheckAddress(address), CheckLabels(labels)); err != nil {
		return nil, err
	}
	client, err := api.NewClient(api.Config{Address: address, RoundTripper: bounded{transport}})
	if err != nil {
		return nil, err
	}
	return &Client{
		api: v1.NewAPI(client), labels: unbraced(labels), recognize: recognize,
		pageSpan: shortestPage, latest: map[model.Fingerprint]model.Time{},
	}, nil
}

// Now returns the time on the server's clock.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	now, err := query[*model.Scalar](ctx, c.api, "time()", time.Time{})
	if err != nil {
		return time.Time{}, err
	}
	return now.Timestamp.Time(), nil
}

// Probe returns how many samples a second the server was gaining at the given
// time, and sizes pages to suit.
func (c *Client) Probe(ctx context.Context, at time.Time) (float64, error) {
	selector, err := c.selector(ctx, at.Add(-probeSpan), at)
	if err != nil {
		return 0, err
	}
	var matrix model.Matrix
	if selector != "" {
		if matrix, err = c.fetch(ctx, selector, at.Add(-probeSpan), at); isTooMuch(err) {
			return maxResponse / bytesPerSample / probeSpan.Seconds(), nil
		} else if err != nil {
			return 0, err
		}
	}
	samples, first := 0, model.TimeFromUnixNano(at.UnixNano())
	for _, stream := range matrix {
		if samples += len(stream.Values); len(stream.Values) > 0 {
			first = min(first, stream.Values[0].Timestamp)
		}
	}
	if samples == 0 {
		c.pageSpan = time.Hour
		return 0, nil
	}
	rate := float64(samples) / max(at.Sub(first.Time()).Seconds(), 1) // the server may be younger than the probe
	c.pageSpan = min(max(time.Duration(pageSamples/rate)*time.Second, shortestPage), longestPage)
	return rate, nil
}

// Pages iterates over the new samples after from and up to to, in time order.
// An error is the last thing yielded.
func (c *Client) Pages(ctx context.Context, from, to time.Time) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		selector, err := c.selector(ctx, from, to)
		if err != nil {
			yield(nil, err)
			return
		}
		for selector != "" && from.Before(to) {
			span := min(c.pageSpan, to.Sub(from))
			matrix, err := c.fetch(ctx, selector, from, from.Add(span))
			switch {
			case isTooMuch(err) && span > desperatePage && ctx.Err() == nil:
				c.pageSpan = span / 2
				continue
			case err != nil:
				yield(nil, err)
				return
			}
			page := c.newPage(matrix, from, from.Add(span))
			if from = page.End; !yield(page, nil) {
				return
			}
		}
	}
}

// selector returns one for the known metrics that the server has, or "" if it has none.
func (c *Client) selector(ctx context.Context, from, to time.Time) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	names, _, _, err := c.api.LabelValues(ctx, model.MetricNameLabel, nil, from, to)
	if err != nil {
		return "", explain(err)
	}
	var known []string
	for _, name := range names {
		if c.recognize(string(name)) {
			known = append(known, regexp.QuoteMeta(string(name)))
		}
	}
	if len(known) == 0 {
		return "", nil
	}
	return fmt.Sprintf("{__name__=~%q,%s}", strings.Join(append(known, TargetInfo), "|"), c.labels), nil
}

func (c *Client) fetch(ctx context.Context, selector string, from, to time.Time) (model.Matrix, error) {
	// The extra millisecond covers rounding. newPage drops what it brings twice.
	return query[model.Matrix](ctx, c.api, fmt.Sprintf("%s[%dms]", selector, to.Sub(from).Milliseconds()+1), to)
}

func query[T model.Value](ctx context.Context, server v1.API, expression string, at time.Time) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	value, _, _, err := server.Query(ctx, expression, at)
	result, ok := value.(T)
	if err == nil && !ok {
		err = errors.New("the server's answer is not of the type that Prometheus gives")
	}
	return result, explain(err)
}

// newPage keeps the samples of a matrix that have not been returned before.
func (c *Client) newPage(matrix model.Matrix, from, to time.Time) *Page {
	start := model.TimeFromUnixNano(from.UnixNano())
	maps.DeleteFunc(c.latest, func(_ model.Fingerprint, t model.Time) bool { return t.Add(Overlap) < start })

	page := NewPage(matrix)
	page.End = to
	for i := range page.series {
		s := &page.series[i]
		after := max(start, c.latest[s.id])
		if s.samples = slices.DeleteFunc(s.samples, func(one sample) bool { return one.time <= after }); len(s.samples) > 0 {
			c.latest[s.id] = s.samples[len(s.samples)-1].time
		}
	}
	return page
}

// Overlap is how far a reader of the present should reach back. A sample is
// stored up to a scrape's timeout after its time, and cAdvisor's are older still.
const Overlap = time.Minute
