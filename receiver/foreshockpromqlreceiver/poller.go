package foreshockpromqlreceiver

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/input/promql"
)

const shortestInterval = 100 * time.Millisecond

type poller struct {
	config   *Config
	settings component.TelemetrySettings
	report   *receiverhelper.ObsReport
	next     consumer.Metrics

	// Set by Start.
	host    component.Host
	http    *http.Client
	client  *promql.Client
	stop    context.CancelFunc
	running sync.WaitGroup

	read    time.Time     // up to when; zero before the history is planned
	step    time.Duration // the shortest of the server's series; 0 if unknown
	failing bool
	found   bool // a series that Foreshock knows
}

func (p *poller) Start(ctx context.Context, host component.Host) (err error) {
	if p.config.HTTPConfigFile == "" {
		p.http, err = p.config.Client.ToClient(ctx, host.GetExtensions(), p.settings)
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

	background, stop := context.WithCancel(context.Background())
	p.host, p.stop = host, stop
	p.running.Go(func() { p.run(background) })
	return nil
}

func (p *poller) Shutdown(context.Context) error {
	if p.stop != nil {
		p.stop()
		p.running.Wait()
		p.http.CloseIdleConnections()
	}
	return nil
}

func (p *poller) run(ctx context.Context) {
	for {
		err := p.poll(ctx)
		if ctx.Err() != nil {
			return
		}
		p.noteOutcome(err)
		// An entity is reported for four of its steps, and must not vanish between polls.
		sleep(ctx, max(min(p.config.Interval, cmp.Or(2*p.step, p.config.Interval)), shortestInterval))
	}
}

// poll passes on what is new. After an error it goes on from where it was.
func (p *poller) poll(ctx context.Context) error {
	now, err := p.client.Now(ctx)
	if err != nil {
		return err
	}
	from := p.read.Add(-promql.Overlap)
	if p.read.IsZero() || now.Sub(p.read) > max(p.config.History, time.Hour) {
		if from, err = p.planHistory(ctx, now); err != nil {
			return err
		}
		defer p.noteHistory()
	}

	began := time.Now()
	for page, err := range p.client.Pages(ctx, from, now) {
		if err != nil {
			return err
		}
		refused := p.send(ctx, page, now)
		p.read, p.step = page.End, cmp.Or(page.Step, p.step)
		if refused != nil {
			return refused
		}
		// The server has other users, and training needs the processor too.
		sleep(ctx, time.Since(began))
		began = time.Now()
	}
	p.read = now
	return nil
}

// planHistory returns the time to start from.
func (p *poller) planHistory(ctx context.Context, now time.Time) (time.Time, error) {
	rate, err := p.client.Probe(ctx, now)
	if err != nil {
		return time.Time{}, err
	}
	history := p.config.History
	if rate*history.Seconds() > float64(p.config.MaxHistorySamples) {
		history = time.Duration(float64(p.config.MaxHistorySamples)/rate) * time.Second
		p.settings.Logger.Info("Reading less history than asked for, to stay within max_history_samples", zap.Duration("history", history))
	}
	return now.Add(-max(history, promql.Overlap)), nil
}

func (p *poller) noteHistory() {
	switch {
	case p.found:
		p.settings.Logger.Info("Read history from Prometheus", zap.Time("up_to", p.read))
	case !p.read.IsZero():
		p.settings.Logger.Warn("Prometheus has no JVM, container or node metrics so far; docs/inputs.md lists those that are recognised")
	}
}

// send stops at the first refusal, which costs the rest of the page.
func (p *poller) send(ctx context.Context, page *promql.Page, now time.Time) error {
	for at, md := range page.Requests(promql.RequestSpan) {
		if now.Sub(at) > p.config.Interval+promql.Overlap { // further back than an ordinary poll reaches
			features.MarkHistory(md)
		}
		p.found = true
		points, op := md.DataPointCount(), p.report.StartMetricsOp(ctx)
		err := p.next.ConsumeMetrics(op, md)
		p.report.EndMetricsOp(op, "prometheus", points, err)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// noteOutcome reports a change between failing and working.
func (p *poller) noteOutcome(err error) {
	server := zap.String("server", promql.Redacted(p.config.Client.Endpoint))
	switch {
	case err != nil && !p.failing:
		p.settings.Logger.Warn("Cannot read from Prometheus; will keep trying", server, zap.Error(err))
		componentstatus.ReportStatus(p.host, componentstatus.NewRecoverableErrorEvent(err))
	case err == nil && p.failing:
		p.settings.Logger.Info("Reading from Prometheus again", server)
		componentstatus.ReportStatus(p.host, componentstatus.NewEvent(componentstatus.StatusOK))
	}
	p.failing = err != nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
