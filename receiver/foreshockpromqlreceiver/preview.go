package foreshockpromqlreceiver

import (
	"context"
	"time"

	"github.com/foreshock/foreshock/internal/input/promql"
)

// startPreview sends the present, with a lead-in, and follows it until
// stopPreview. It polls beside the history, so that no slow page holds it up.
func (p *poller) startPreview(ctx context.Context, now time.Time) {
	client, leadIn, delay := *p.client, p.leadIn, p.stream.Delay
	ctx, stop := context.WithCancel(ctx)
	begun, ended := make(chan struct{}), make(chan struct{})
	p.stopPreview = func() {
		stop()
		<-ended
		p.stopPreview = nil
	}

	var (
		s      *stream
		misses partials
	)
	poll := func(now time.Time) {
		if s == nil || now.Sub(s.Read) > 2*leadIn { // at first, and after an outage
			s = p.newStream(&client, now.Add(-leadIn), delay)
			s.isPreview = true
		}
		misses.note(&client, s.poll(ctx, now, false), 1) // the history meets the same errors, and reports them
	}
	go func() {
		defer close(ended)
		poll(now)
		close(begun)
		for s.wait(ctx); ctx.Err() == nil; s.wait(ctx) {
			if now, err := client.Now(ctx); err == nil {
				poll(now)
			}
		}
	}()
	<-begun
}

// leadInFor returns how much of the past it takes to score the present.
func leadInFor(density promql.Density) time.Duration {
	const samples = 40 // a window takes 30, and the first has no rates
	return max(samples*density.Step, promql.MaxDelay)
}
