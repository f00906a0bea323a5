package foreshockconnector_test

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

type settings = map[string]any

func configure(s settings) (component.Config, error) {
	config := foreshockconnector.NewFactory().CreateDefaultConfig()
	if err := confmap.NewFromStringMap(s).Unmarshal(config); err != nil {
		return nil, err
	}
	return config, confmap.Validate(config)
}

// harness is the Collector around a connector: its host and what comes after it.
type harness struct {
	t          *testing.T
	connector  connector.Metrics
	telemetry  *componenttest.Telemetry
	logs       *observer.ObservedLogs
	extensions map[component.ID]component.Component

	status atomic.Pointer[componentstatus.Event]

	mu sync.Mutex
	// served is the series that an exporter would be serving, by name and then
	// the value of the attribute that is not identity.
	served map[string]float64
}

func newHarness(t *testing.T, s settings) *harness { return newNamedHarness(t, "", s) }

func newNamedHarness(t *testing.T, name string, s settings) *harness {
	h := &harness{t: t, telemetry: componenttest.NewTelemetry(), served: map[string]float64{}}
	all := settings{"emit_interval": "10ms", "models": settings{"directory": t.TempDir()}}
	maps.Copy(all, s)
	config, err := configure(all)
	require.NoError(t, err)

	factory := foreshockconnector.NewFactory()
	set := connectortest.NewNopSettings(factory.Type())
	set.ID = component.NewIDWithName(factory.Type(), name)
	set.TelemetrySettings = h.telemetry.NewTelemetrySettings()
	var core zapcore.Core
	core, h.logs = observer.New(zap.WarnLevel)
	set.Logger = zap.New(core)
	next, err := consumer.NewMetrics(h.consume)
	require.NoError(t, err)
	h.connector, err = factory.CreateMetricsToMetrics(t.Context(), set, config, next)
	require.NoError(t, err)
	t.Cleanup(h.stop)
	return h
}

func (h *harness) start() *harness {
	require.NoError(h.t, h.connector.Start(h.t.Context(), h))
	return h
}

func (h *harness) stop() { assert.NoError(h.t, h.connector.Shutdown(context.Background())) }

func (h *harness) GetExtensions() map[component.ID]component.Component { return h.extensions }

func (h *harness) Report(event *componentstatus.Event) {
	h.status.Store(event)
}

func (h *harness) consume(_ context.Context, md pmetric.Metrics) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range md.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		for _, point := range m.Gauge().DataPoints().All() {
			name := m.Name()
			for key, value := range point.Attributes().All() {
				if key != "kind" && key != "workload" && key != "entity" && key != "k8s.namespace.name" {
					name += " " + value.Str()
				}
			}
			if h.served[name] = point.DoubleValue(); point.Flags().NoRecordedValue() {
				delete(h.served, name)
			}
		}
	}
	return nil
}

func (h *harness) series() map[string]float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.served)
}

func (h *harness) await(what string, done func(series map[string]float64) bool) map[string]float64 {
	h.t.Helper()
	require.Eventually(h.t, func() bool { return done(h.series()) }, 2*time.Minute, 5*time.Millisecond, what)
	return h.series()
}

func (h *harness) awaitSeries(name string) map[string]float64 {
	h.t.Helper()
	return h.await(name, func(series map[string]float64) bool { return series[name] > 0 })
}

// recorder plays a made-up JVM whose clock is long past, and so can run fast.
type recorder struct {
	*fakejvm.JVM
	now time.Time
}

func newRecorder() *recorder {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	return &recorder{fakejvm.New("shop", "pod", start), start}
}

func (r *recorder) play(h *harness, seconds int) {
	for range seconds {
		r.now = r.now.Add(time.Second)
		md := pmetric.NewMetrics()
		r.Read(md, r.now)
		md.MarkReadOnly() // as in a pipeline that fans out
		require.NoError(h.t, h.connector.ConsumeMetrics(h.t.Context(), md))
	}
}

// teach plays until the connector has a model, and then until it scores.
func (r *recorder) teach(h *harness) map[string]float64 {
	h.await("a model", func(series map[string]float64) bool {
		if series["foreshock.learning.progress"] < 0.99 {
			r.play(h, 30)
		} else {
			r.play(h, 1) // so that it is not taken for dead while the model is trained
		}
		return series["foreshock.learning.progress"] == 1
	})
	r.play(h, 30)
	return h.awaitSeries("foreshock.entity.state scoring")
}
