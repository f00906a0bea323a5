package foreshockpromqlreceiver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receiverhelper"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
)

const shortestInterval = 100 * time.Millisecond

// outlet is the way to the next component.
type outlet struct {
	report *receiverhelper.ObsReport
	next   consumer.Metrics
}

func (o outlet) send(ctx context.Context, md pmetric.Metrics) error {
	points, op := md.DataPointCount(), o.report.StartMetricsOp(ctx)
	err := o.next.ConsumeMetrics(op, md)
	o.report.EndMetricsOp(op, "prometheus", points, err)
	return cmp.Or(err, ctx.Err())
}

// A stream passes on a server's samples in time order, from some time on.
type stream struct {
	*promql.Follower
	out       outlet
	interval  time.Duration // as configured
	isPreview bool

	step time.Duration // the shortest of the server's series; 0 if unknown
	sent time.Time     // nothing before this is still to be passed on
}

// poll passes on what is new up to now. After an error it goes on from where it was.
//
// A stream that is previewed has time: it rests between pages, and calls nothing
// the present that has grown old while it read.
func (s *stream) poll(ctx context.Context, now time.Time, previewed bool) error {
	// Whatever an ordinary poll brings is the present, however late it was stored.
	reach := s.interval + promql.Overlap
	behind, began := now.Sub(s.Read) > reach, time.Now()
	rested := began
	for page, err := range s.Poll(ctx, now) {
		if err != nil {
			return err
		}
		s.step = cmp.Or(page.Step, s.step)
		present := now.Add(-reach - s.Delay)
		if previewed {
			present = present.Add(time.Since(began))
		}
		for at, md := range page.Requests(promql.RequestSpan) {
			if behind && at.Before(present) {
				features.MarkHistory(md)
			}
			if s.isPreview {
				features.MarkPreview(md)
			}
			if err := s.out.send(ctx, md); err != nil { // which costs the rest of the page
				return err
			}
		}
		s.sent = s.Settled()
		if previewed && page.End.Before(now) { // the server has other users, and training needs the processor too
			sleep(ctx, time.Since(rested))
			rested = time.Now()
		}
	}
	return nil
}

// wait lasts until the next poll. An entity is reported for four of its steps,
// and must not vanish meanwhile.
func (s *stream) wait(ctx context.Context) {
	steps := 2 * s.step
	if s.IsHolding() {
		steps = s.step
	}
	sleep(ctx, max(min(s.interval, cmp.Or(steps, s.interval)), shortestInterval))
}

// partials counts the polls in a row that have met a partial answer.
type partials int

// note has the client make do with such answers after so many polls, since one
// store that is down must not hide all the others. A whole answer ends that.
func (n *partials) note(client *promql.Client, err error, patience int) {
	switch {
	case errors.Is(err, promql.ErrPartial):
		*n++
		client.AcceptPartial = int(*n) >= patience
	case err == nil && client.Partial == nil:
		n.reset(client)
	}
}

// reset has the client ask for whole answers again, unless its address says otherwise.
func (n *partials) reset(client *promql.Client) {
	if *n > 0 {
		*n, client.AcceptPartial = 0, false
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
