package foreshockpromqlreceiver

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/receiver"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
)

// poller decides what to read: from where to start, and whether the present needs a preview.
type poller struct {
	config   *Config
	settings receiver.Settings
	out      outlet

	// Set by Start.
	http      *http.Client
	client    *promql.Client
	positions *positionFile
	status    status
	stop      context.CancelFunc
	stopped   chan struct{}

	stream      *stream // nil before the history is planned
	leadIn      time.Duration
	stopPreview func() // nil unless there is one
	partials    partials
	caughtUp    bool
	saved       time.Time // the server's time when the position was last saved
}

func (p *poller) Start(ctx context.Context, host component.Host) (err error) {
	if p.config.HTTPConfigFile == "" {
		p.http, err = p.config.Client.ToClient(ctx, host.GetExtensions(), p.settings.TelemetrySettings)
	} else {
		p.http = &http.Client{}
		p.http.Transport, err = promql.Transport(p.config.HTTPConfigFile)
	}
	if err != nil {
		return err
	}
	builtIn := features.Recognizer(config.Input{})
	p.client, err = promql.NewClient(p.config.Client.Endpoint, p.config.Labels, p.http.Transport, func(name string) bool {
		return builtIn(name) || slices.Contains(p.config.CustomMetrics, name)
	})
	if err != nil {
		return err
	}
	if p.positions, err = openPositionFile(ctx, p.config, host, p.settings.ID, p.settings.Logger); err != nil {
		return err
	}
	p.status = status{host: host, logger: p.settings.Logger.With(zap.String("server", promql.Redacted(p.config.Client.Endpoint)))}

	background, stop := context.WithCancel(context.Background())
	p.stop, p.stopped = stop, make(chan struct{})
	go p.run(background)
	return nil
}

func (p *poller) Shutdown(ctx context.Context) error {
	if p.stop == nil {
		return nil
	}
	p.stop()
	p.stop = nil
	<-p.stopped
	p.http.CloseIdleConnections()
	if p.stream != nil {
		p.positions.save(ctx, position{p.stream.sent, p.stream.Delay, true})
	}
	return p.positions.close(ctx)
}

func (p *poller) run(ctx context.Context) {
	defer close(p.stopped)
	for ctx.Err() == nil {
		err := p.poll(ctx)
		if ctx.Err() != nil {
			break
		}
		p.noteOutcome(err)
		if p.stream == nil {
			sleep(ctx, p.config.Interval)
		} else if err != nil || p.caughtUp {
			p.stream.wait(ctx)
		}
	}
	if p.stopPreview != nil {
		p.stopPreview()
	}
}

func (p *poller) poll(ctx context.Context) error {
	now, err := p.client.Now(ctx)
	if err != nil {
		return err
	}
	if p.needsPlan(now) {
		if err := p.plan(ctx, now); err != nil {
			return err
		}
	}
	// A shorter stretch is read about as fast as a preview's lead-in.
	if p.stopPreview == nil && now.Sub(p.stream.Read) > 2*p.leadIn {
		p.caughtUp = false
		p.startPreview(ctx, now)
		p.partials.reset(p.client) // the present no longer waits for it, so it can wait for a store
	}

	began := time.Now()
	if err := p.stream.poll(ctx, now, p.stopPreview != nil); err != nil {
		return err
	}
	if p.stopPreview != nil {
		if time.Since(began) > promql.Overlap {
			return nil // the present has moved on
		}
		p.stopPreview()
	}
	if !p.caughtUp {
		p.caughtUp = true
		p.settings.Logger.Info("Read history from Prometheus", zap.Time("up_to", now))
	}
	if now.Sub(p.saved).Abs() >= time.Minute {
		p.saved = now
		p.positions.save(ctx, position{p.stream.sent, p.stream.Delay, false})
	}
	return nil
}

// needsPlan is true at the start, after an outage that is longer than the
// history, and once the server's clock has been set back.
func (p *poller) needsPlan(now time.Time) bool {
	if p.stream == nil {
		return true
	}
	unread := now.Sub(p.stream.Read)
	return unread > max(p.config.History, time.Hour, 2*p.leadIn) || unread < -promql.MaxDelay
}

// plan starts the stream where the last run stopped, but no further back than the history goes.
func (p *poller) plan(ctx context.Context, now time.Time) error {
	density, err := p.client.Probe(ctx, now)
	if err != nil {
		return err
	}
	p.leadIn = leadInFor(density)
	span := p.config.History
	last, resumes := p.positions.load(ctx)
	if missed := now.Sub(last.resumeAt()); resumes && missed >= 0 && missed < span-p.leadIn {
		span = missed + p.leadIn
		p.settings.Logger.Info("Resuming where reading stopped", zap.Time("position", last.Settled))
	}
	if density.Rate*span.Seconds() > float64(p.config.MaxHistorySamples) {
		span = time.Duration(float64(p.config.MaxHistorySamples)/density.Rate) * time.Second
		p.settings.Logger.Info("Reading less history than asked for, to stay within max_history_samples", zap.Duration("history", span))
	}
	p.stream, p.caughtUp = p.newStream(p.client, now.Add(-max(span, promql.Overlap)), min(max(last.Delay, 0), promql.MaxDelay)), false
	return nil
}

func (p *poller) newStream(client *promql.Client, start time.Time, delay time.Duration) *stream {
	return &stream{Follower: promql.NewFollower(client, start, delay), out: p.out, interval: p.config.Interval, sent: start}
}

func (p *poller) noteOutcome(err error) {
	patience := 1
	if p.stopPreview != nil {
		patience = 8 // the history can wait for a store that is restarting
	}
	p.partials.note(p.client, err, patience)
	switch {
	case err != nil:
		p.status.set(failing, err)
		return
	case p.client.Partial != nil:
		p.status.set(partial, p.client.Partial)
	case p.stream.IsIdle():
		p.status.set(empty, errors.New("no known metric has a sample in the last "+promql.MaxDelay.String()))
	default:
		p.status.set(fine, nil)
	}
	p.status.noteLateness(p.stream.Follower)
}
