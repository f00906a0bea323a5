package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/examples/recording"
	"github.com/foreshock/foreshock/internal/input"
)

const (
	// The recording is rushed through until there is enough to learn from, and
	// then played slowly enough to follow.
	learningPart = 11 * time.Minute
	speed        = 60
	// scene is how much of it passes between two looks at /metrics.
	scene = 5 * time.Second
)

type player struct {
	narrator
	otlp  string
	clock clock
}

func (p *player) play(ctx context.Context) error {
	var start time.Time
	next := learningPart
	for md, err := range input.Requests(bytes.NewReader(recording.Search)) {
		if err != nil {
			return err
		}
		if start.IsZero() {
			start = timeOf(md)
			p.say(0, "learning what is normal for this workload")
		}
		if elapsed := timeOf(md).Sub(start); elapsed >= next {
			if err := p.pause(ctx, next); err != nil {
				return err
			}
			next += scene
		}
		p.clock.set(timeOf(md))
		if err := p.send(ctx, md); err != nil {
			return err
		}
	}
	if err := p.pause(ctx, next); err != nil {
		return err
	}
	return p.conclude(ctx)
}

// pause lets the pipeline catch up, and narrates what has changed.
func (p *player) pause(ctx context.Context, elapsed time.Duration) error {
	if err := sleep(ctx, scene/speed); err != nil {
		return err
	}
	// Training runs in the background, and a recording has no business outrunning it.
	return waitFor(ctx, func() (bool, error) { return p.look(ctx, elapsed) })
}

func (p *player) send(ctx context.Context, md pmetric.Metrics) error {
	body, err := new(pmetric.ProtoMarshaler).MarshalMetrics(md)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.otlp, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the pipeline answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body) // so that the connection is used again
	return err
}

// timeOf relies on the recording's shape: each request starts with a sum.
func timeOf(md pmetric.Metrics) time.Time {
	return md.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().At(0).Sum().DataPoints().At(0).Timestamp().AsTime()
}

func waitFor(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
