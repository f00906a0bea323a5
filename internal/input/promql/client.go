// Package promql reads the series that Foreshock knows from a Prometheus
// server, or from anything with the same query API.
//
// It asks for raw samples, with range selectors. A range query would move them
// onto a grid, which distorts rates and repeats a dead container's last value
// for five minutes.
package promql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
)

const (
	probeSpan    = 5 * time.Minute // holds a sample at any supported step
	queryTimeout = 2 * time.Minute
)

// Client reads from one server. It is not safe for concurrent use, but a copy
// is independent of it.
type Client struct {
	// AcceptPartial has partial answers used. Otherwise they are ErrPartial.
	AcceptPartial bool
	// Partial is why the latest call of Pages gave less than all, or nil.
	Partial error

	http      api.Client
	labels    string
	recognize func(name string) bool

	// What has been found out about the server.
	sizer           sizer
	refusesModes    bool
	refusesPatterns bool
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
		AcceptPartial: client.URL("", nil).Query().Get("partial_response") == "true",
		http:          client, labels: unbraced(labels), recognize: recognize, sizer: newSizer(),
	}, nil
}

// Now returns the time on the server's clock.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	now, err := c.query(ctx, wholeOnly, "time()", time.Time{})
	if statusOf(err) == http.StatusBadRequest { // a gateway may refuse parameters that it does not know
		now, err = c.query(ctx, nil, "time()", time.Time{})
		c.refusesModes = err == nil
	}
	if err != nil {
		return time.Time{}, err
	}
	switch value := now.value.(type) {
	case *model.Scalar:
		return value.Timestamp.Time(), nil
	case model.Vector: // from VictoriaMetrics, whose value is behind by its latency offset
		if len(value) == 1 {
			return value[0].Timestamp.Time(), nil
		}
	}
	return time.Time{}, errWrongType
}

var errWrongType = errors.New("the server's answer is not of the type that Prometheus gives")

// Density is how much a server holds. It is zero if that is nothing.
type Density struct {
	Rate float64       // samples a second
	Step time.Duration // about the mean time between two samples of a series
}

// Probe returns the server's density at the given time, and sizes pages to suit.
func (c *Client) Probe(ctx context.Context, at time.Time) (Density, error) {
	samples, first, last := 0, model.Latest, model.Earliest
	known := map[model.Fingerprint]bool{}
	for page, err := range c.Pages(ctx, at.Add(-probeSpan), at) {
		if err != nil {
			return Density{}, err
		}
		for _, s := range page.series {
			if n := len(s.samples); n > 0 {
				samples, known[s.id] = samples+n, true
				first, last = min(first, s.samples[0].time), max(last, s.samples[n-1].time)
			}
		}
	}
	if samples == 0 {
		c.sizer.wantSpan(time.Hour)
		return Density{}, nil
	}
	// The server may be younger than the probe, or its samples late.
	span, intervals := last.Sub(first), samples-len(known)
	if intervals == 0 || span == 0 {
		span, intervals = max(at.Sub(first.Time()), time.Second), samples
	}
	rate := float64(intervals) / span.Seconds()
	c.sizer.wantSpan(min(max(time.Duration(pageSamples/rate)*time.Second, shortestPage), longestPage))
	return Density{rate, min(time.Duration(float64(len(known))/rate*float64(time.Second)), probeSpan)}, nil
}

// Pages iterates over the samples after from and up to to, in time order. An
// error is the last thing yielded.
func (c *Client) Pages(ctx context.Context, from, to time.Time) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		c.Partial = nil
		names, err := c.names(ctx, from, to)
		for err == nil && from.Before(to) {
			var page *Page
			if page, err = c.page(ctx, names, from, to); err == nil {
				if from = page.End; !yield(page, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// names returns the known metrics that the server has. If a store is missing,
// that shows when their samples are read.
func (c *Client) names(ctx context.Context, from, to time.Time) (known []string, err error) {
	all, err := ask(ctx, c, allowPartial, func(ctx context.Context, server v1.API) (model.LabelValues, v1.Warnings, error) {
		names, warnings, _, err := server.LabelValues(ctx, model.MetricNameLabel, nil, from, to)
		return names, warnings, err
	})
	for _, name := range all.value {
		if name != TargetInfo && c.recognize(string(name)) {
			known = append(known, string(name))
		}
	}
	if len(known) == 0 {
		return nil, cmp.Or(err, c.admit(all.partial))
	}
	if slices.Contains(all.value, TargetInfo) {
		known = append(known, TargetInfo)
	}
	return known, err
}

// page reads as much from the start of a stretch as the server will give at once.
func (c *Client) page(ctx context.Context, names []string, from, to time.Time) (*Page, error) {
	if len(names) == 0 {
		return newPage(nil, from, to), nil
	}
	before := c.sizer
	for {
		asked := size{min(c.sizer.span, to.Sub(from)), min(c.sizer.names, len(names))}
		if c.refusesPatterns {
			asked.names = 1
		}
		got, err := c.fetch(ctx, c.mode(), slices.Collect(slices.Chunk(names, asked.names)), from, asked.span)
		switch {
		case err == nil:
			if err := c.admit(got.partial); err != nil {
				return nil, err
			}
			c.sizer.succeed()
			return newPage(got.value, from, from.Add(asked.span)), nil
		case refusesPatterns(err) && !c.refusesPatterns:
			c.refusesPatterns = true
			continue
		case ctx.Err() != nil || !mayBeTooMuch(err):
			return nil, err
		}
		fault := c.checkHealth(ctx, names[0], from)
		if fault == nil && c.sizer.shrink(asked) {
			continue
		}
		c.sizer = before // smaller queries did not help
		return nil, cmp.Or(fault, fmt.Errorf("%w; if one metric has too many series, read fewer with labels", err))
	}
}

// checkHealth makes the smallest of queries, to tell a server that is in trouble
// from one that was asked for too much.
func (c *Client) checkHealth(ctx context.Context, name string, from time.Time) error {
	least := [][]string{{name}}
	_, err := c.fetch(ctx, c.mode(), least, from, time.Millisecond)
	if statusOf(err) != 0 && !c.AcceptPartial {
		if got, _ := c.fetch(ctx, allowPartial, least, from, time.Millisecond); got.partial != nil {
			return got.partial
		}
	}
	return err
}

func (c *Client) mode() mode {
	if c.AcceptPartial {
		return allowPartial
	}
	return wholeOnly
}

// admit returns a partial answer's error, unless such answers are accepted.
func (c *Client) admit(partial error) error {
	if !c.AcceptPartial {
		return partial
	}
	c.Partial = cmp.Or(c.Partial, partial)
	return nil
}

// fetch makes a query for each batch of names, and joins the answers.
func (c *Client) fetch(ctx context.Context, m mode, batches [][]string, from time.Time, span time.Duration) (all answer[model.Matrix], _ error) {
	queries, ctx := errgroup.WithContext(ctx)
	queries.SetLimit(1)
	if c.refusesPatterns {
		queries.SetLimit(8) // hundreds of queries in turn would take longer than a poll's interval
	}
	answers := make([]answer[model.Value], len(batches))
	for i, names := range batches {
		queries.Go(func() (err error) {
			// The extra millisecond covers rounding. newPage drops what it brings twice.
			answers[i], err = c.query(ctx, m, fmt.Sprintf("%s[%dms]", c.selector(names), span.Milliseconds()+1), from.Add(span))
			return err
		})
	}
	if err := queries.Wait(); err != nil {
		return all, err
	}
	for _, one := range answers {
		matrix, ok := one.value.(model.Matrix)
		if !ok {
			return all, errWrongType
		}
		all = answer[model.Matrix]{append(all.value, matrix...), cmp.Or(all.partial, one.partial)}
	}
	return all, nil
}

func (c *Client) selector(names []string) string {
	matcher := fmt.Sprintf("__name__=%q", names[0])
	if len(names) > 1 {
		patterns := make([]string, len(names))
		for i, name := range names {
			patterns[i] = regexp.QuoteMeta(name)
		}
		matcher = fmt.Sprintf("__name__=~%q", strings.Join(patterns, "|"))
	}
	return "{" + strings.TrimSuffix(matcher+","+c.labels, ",") + "}"
}

func (c *Client) query(ctx context.Context, m mode, expression string, at time.Time) (answer[model.Value], error) {
	return ask(ctx, c, m, func(ctx context.Context, server v1.API) (model.Value, v1.Warnings, error) {
		value, warnings, _, err := server.Query(ctx, expression, at)
		return value, warnings, err
	})
}

// newPage keeps the samples after from, one for each time: VictoriaMetrics
// keeps every copy that it was sent.
func newPage(matrix model.Matrix, from, to time.Time) *Page {
	page := NewPage(matrix)
	page.End = to
	for i := range page.series {
		s := &page.series[i]
		s.samples = slices.CompactFunc(s.samples[s.firstAfter(timeOf(from)):], func(a, b sample) bool { return a.time == b.time })
	}
	return page
}

// firstAfter returns the place of the first sample that is later than t.
func (s *series) firstAfter(t model.Time) int {
	i, _ := slices.BinarySearchFunc(s.samples, t+1, func(one sample, t model.Time) int { return cmp.Compare(one.time, t) })
	return i
}

func timeOf(t time.Time) model.Time { return model.Time(t.UnixMilli()) }
