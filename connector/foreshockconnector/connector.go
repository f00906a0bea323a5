package foreshockconnector

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/series"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// foreshock is a shell around the engine. Input is scored as it arrives, and
// two goroutines do what must not hold it up: emitting, and the engine's tasks.
type foreshock struct {
	config   *Config
	settings connector.Settings
	next     consumer.Metrics

	// Set by Start.
	host      component.Host
	backend   backend
	telemetry *telemetry
	stop      context.CancelFunc
	running   sync.WaitGroup
	wake      chan struct{} // tells the worker that there are tasks
	troubles  troubles

	mu        sync.Mutex
	extractor *features.Extractor
	engine    *engine.Engine
	series    series.Builder
}

func (f *foreshock) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: false}
}

func (f *foreshock) Start(ctx context.Context, host component.Host) (err error) {
	if f.backend, err = f.config.Models.open(ctx, host, f.settings.ID); err != nil {
		return err
	}
	f.host = host
	f.extractor = features.NewExtractor(f.config.Input)
	f.engine = engine.New(f.config.Engine, modelstore.New(f.backend))
	if f.telemetry, err = newTelemetry(f.settings.MeterProvider, f.gauges); err != nil {
		return errors.Join(err, f.backend.Close(ctx))
	}

	background, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.running.Go(func() { f.emitLoop(background) })
	f.running.Go(func() { f.workLoop(background) })
	return nil
}

// Shutdown saves what has been learned since the last save. It does not end
// the series, since a restart must not resolve an alert.
func (f *foreshock) Shutdown(ctx context.Context) error {
	if f.stop == nil {
		return nil
	}
	f.stop()
	f.stop = nil
	f.running.Wait()

	f.mu.Lock()
	f.engine.Checkpoint()
	f.mu.Unlock()
	f.work(ctx)
	return errors.Join(ctx.Err(), f.telemetry.close(), f.backend.Close(ctx))
}

// ConsumeMetrics never fails: a bad point is counted and skipped, and sending
// it again would not help.
func (f *foreshock) ConsumeMetrics(ctx context.Context, md pmetric.Metrics) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	f.observe(f.extractor.Add(md, now), now)
	f.telemetry.ingestTime.Record(ctx, time.Since(now).Seconds())
	return nil
}

// observe needs the lock.
func (f *foreshock) observe(batch sample.Batch, now time.Time) {
	f.engine.Observe(batch, now, nil)
	if f.engine.Waiting() > 0 {
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}

func (f *foreshock) emitLoop(ctx context.Context) {
	emit := time.NewTicker(f.config.EmitInterval)
	defer emit.Stop()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-emit.C:
		}
		err := f.emit(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			f.settings.Logger.Warn("Results are being refused further down the pipeline", zap.Error(err))
		}
		failing = err != nil
	}
}

func (f *foreshock) emit(ctx context.Context) error {
	f.mu.Lock()
	now := time.Now()
	f.observe(f.extractor.Tick(now), now)
	md := f.series.Build(f.engine, now)
	f.mu.Unlock()

	points := md.DataPointCount()
	if points == 0 {
		return nil
	}
	err := f.next.ConsumeMetrics(ctx, md)
	f.telemetry.emitted.Add(ctx, int64(points), outcome(err))
	return err
}

func (f *foreshock) gauges() (features.Stats, int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.extractor.Stats(), f.engine.Waiting()
}
