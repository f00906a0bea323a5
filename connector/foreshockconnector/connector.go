package foreshockconnector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/connector/foreshockconnector/internal/metadata"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/series"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// foreshock is a shell around the pipeline. Input is scored as it arrives, and
// goroutines do what must not hold it up: emitting, and the pipeline's tasks.
type foreshock struct {
	config   *Config
	settings connector.Settings
	next     consumer.Metrics

	// Set by Start.
	host              component.Host
	backend           backend
	telemetry         *metadata.TelemetryBuilder
	stop              context.CancelFunc
	running, emitting sync.WaitGroup
	wake              chan struct{} // tells the worker that there are tasks
	troubles          troubles

	// The emitter's own.
	series  series.Builder
	refused bool // the next component refused the last results

	mu        sync.Mutex
	extractor *features.Extractor
	pipeline  *pipeline.Pipeline
	preview   *preview // nil unless history is being read
}

func (f *foreshock) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: false}
}

func (f *foreshock) Start(ctx context.Context, host component.Host) (err error) {
	if f.backend, err = f.config.Models.open(ctx, host, f.settings); err != nil {
		return err
	}
	f.host = host
	f.reset()
	if err := f.startTelemetry(); err != nil {
		return errors.Join(err, f.backend.Close(ctx))
	}

	background, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.running.Go(func() { every(background, time.Second, f.tick) })
	f.emitting.Go(func() { every(background, f.config.EmitInterval, f.emit) })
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

	// A disk or an exporter that hangs must not hold up the shutdown past its deadline.
	done := make(chan error, 1)
	go func() { done <- f.close(ctx) }()
	select {
	case err := <-done:
		return errors.Join(err, ctx.Err())
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *foreshock) close(ctx context.Context) error {
	defer f.emitting.Wait()
	f.running.Wait()
	_ = f.locked(func(time.Time) {
		f.preview = nil
		f.pipeline.Flush()
	})
	f.work(ctx, never)
	f.telemetry.Shutdown()
	return f.backend.Close(ctx)
}

// ConsumeMetrics does not fail on a bad point, which is counted and skipped:
// sending it again would not help.
func (f *foreshock) ConsumeMetrics(ctx context.Context, md pmetric.Metrics) error {
	return f.locked(func(now time.Time) {
		md, ahead, hasPreview := features.SplitPreview(md)
		if hasPreview {
			f.observePreview(ahead, now)
		}
		f.pipeline.Observe(f.extractor.Add(md, now), now, nil)
		f.telemetry.ForeshockIngestDuration.Record(ctx, time.Since(now).Seconds())
	})
}

// locked runs do under the lock. A panic in it must not end someone's
// telemetry pipeline, so the connector starts afresh from what it has stored.
func (f *foreshock) locked(do func(now time.Time)) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() {
		if problem := recover(); problem != nil {
			f.settings.Logger.Error("Starting afresh after an internal error; please report it", zap.Any("panic", problem), zap.Stack("stack"))
			f.reset()
			err = consumererror.NewPermanent(fmt.Errorf("foreshock: internal error: %v", problem))
		}
	}()
	waiting := f.waitingTasks()
	do(time.Now())
	if f.waitingTasks() > waiting {
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

func (f *foreshock) reset() {
	f.extractor, f.preview = features.NewExtractor(f.config.Input), nil
	f.pipeline = pipeline.New(f.config.Pipeline, modelstore.New(f.backend))
}

// every rests between calls, so that slow ones cannot keep the input from the lock.
func every(ctx context.Context, interval time.Duration, do func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
			do(ctx)
		}
	}
}

// tick scores the samples that have waited long enough for their missing
// points, and does the pipeline's upkeep.
func (f *foreshock) tick(context.Context) {
	_ = f.locked(func(now time.Time) { // which logs its error
		f.pipeline.Observe(f.extractor.Tick(now), now, nil)
		f.pipeline.Maintain(now)
		f.tickPreview(now)
	})
}

// emit notes the results under the lock, and builds and sends them outside it.
func (f *foreshock) emit(ctx context.Context) {
	var batches iter.Seq[pmetric.Metrics]
	if f.locked(func(now time.Time) { batches = f.series.Build(f.snapshot(now)) }) != nil {
		return
	}
	var refusal error
	for md := range batches {
		points := md.DataPointCount()
		err := f.next.ConsumeMetrics(ctx, md)
		f.telemetry.ForeshockEmittedPoints.Add(ctx, int64(points), outcome(err != nil))
		if refusal = cmp.Or(refusal, err); ctx.Err() != nil {
			return
		}
	}
	if refusal != nil && !f.refused {
		f.settings.Logger.Warn("Results are being refused further down the pipeline", zap.Error(refusal))
	}
	f.refused = refusal != nil
}
