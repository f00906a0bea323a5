package foreshockjvmreceiver_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
)

// patience only ends a test that would otherwise hang.
const patience = time.Minute

// running is a started receiver. It takes a reading only when the test has
// taken the last, so at most one predates a change that the test makes.
type running struct {
	t         *testing.T
	scrapes   chan pmetric.Metrics
	logs      *observer.ObservedLogs
	telemetry *componenttest.Telemetry
}

func fastConfig() *foreshockjvmreceiver.Config {
	config := foreshockjvmreceiver.NewFactory().CreateDefaultConfig().(*foreshockjvmreceiver.Config)
	config.Controller.CollectionInterval = 10 * time.Millisecond
	config.DiscoveryInterval = 10 * time.Millisecond
	return config
}

func start(t *testing.T, config *foreshockjvmreceiver.Config) *running {
	t.Helper()
	core, logs := observer.New(zap.DebugLevel)
	r := &running{t: t, scrapes: make(chan pmetric.Metrics), logs: logs, telemetry: componenttest.NewTelemetry()}
	factory := foreshockjvmreceiver.NewFactory()
	settings := receivertest.NewNopSettings(factory.Type())
	settings.TelemetrySettings = r.telemetry.NewTelemetrySettings()
	settings.Logger = zap.New(core)

	next, err := consumer.NewMetrics(func(_ context.Context, metrics pmetric.Metrics) error {
		select {
		case r.scrapes <- metrics:
		case <-t.Context().Done():
		}
		return nil
	})
	require.NoError(t, err)
	require.NoError(t, config.Validate())
	receiver, err := factory.CreateMetrics(t.Context(), settings, config, next)
	require.NoError(t, err)
	require.NoError(t, receiver.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		require.NoError(t, receiver.Shutdown(ctx))
		require.NoError(t, r.telemetry.Shutdown(ctx))
	})
	return r
}

// next returns a scrape that began after the call.
func (r *running) next() []report {
	<-r.scrapes
	return reportsOf(<-r.scrapes)
}

// until returns the first scrape that satisfies the condition.
func (r *running) until(condition func([]report) bool) []report {
	r.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		reports := r.next()
		if condition(reports) {
			return reports
		}
		require.True(r.t, time.Now().Before(deadline), "the last scrape was %v", reports)
	}
}

// await returns the first scrape that has this many JVMs.
func (r *running) await(count int) []report {
	r.t.Helper()
	return r.until(func(reports []report) bool { return len(reports) == count })
}

// report is one JVM's resource in a form that is easy to compare.
type report struct {
	resource map[string]any
	// values has keys such as "jvm.memory.used{heap,G1 Old Gen}".
	values map[string]float64
	// kinds gives each metric's type and unit, such as "Cumulative counter s".
	kinds         map[string]string
	starts, times map[time.Time]bool
}

func reportsOf(metrics pmetric.Metrics) []report {
	var reports []report
	for _, resource := range metrics.ResourceMetrics().All() {
		r := report{resource.Resource().Attributes().AsRaw(), map[string]float64{}, map[string]string{}, map[time.Time]bool{}, map[time.Time]bool{}}
		for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
			r.kinds[metric.Name()] = strings.TrimSpace(r.addMetric(metric) + " " + metric.Unit())
		}
		reports = append(reports, r)
	}
	return reports
}

func (r report) addMetric(metric pmetric.Metric) (kind string) {
	var points pmetric.NumberDataPointSlice
	switch metric.Type() {
	case pmetric.MetricTypeHistogram:
		for _, point := range metric.Histogram().DataPoints().All() {
			r.add(metric.Name()+".count", point, float64(point.Count()))
			r.add(metric.Name()+".sum", point, point.Sum())
		}
		return metric.Histogram().AggregationTemporality().String() + " histogram"
	case pmetric.MetricTypeGauge:
		kind, points = "gauge", metric.Gauge().DataPoints()
	default:
		kind, points = metric.Sum().AggregationTemporality().String()+" level", metric.Sum().DataPoints()
		if metric.Sum().IsMonotonic() {
			kind = metric.Sum().AggregationTemporality().String() + " counter"
		}
	}
	for _, point := range points.All() {
		r.add(metric.Name(), point, point.DoubleValue()+float64(point.IntValue()))
	}
	return kind
}

type dataPoint interface {
	Attributes() pcommon.Map
	StartTimestamp() pcommon.Timestamp
	Timestamp() pcommon.Timestamp
}

// add sums over the attributes that it does not know, which are a thread's.
func (r report) add(name string, point dataPoint, value float64) {
	var labels []string
	for _, key := range []string{"jvm.memory.type", "jvm.memory.pool.name", "jvm.gc.name", "reason"} {
		if label, ok := point.Attributes().Get(key); ok {
			labels = append(labels, label.Str())
		}
	}
	if len(labels) > 0 {
		name += "{" + strings.Join(labels, ",") + "}"
	}
	r.values[name] += value
	r.starts[point.StartTimestamp().AsTime()] = true
	r.times[point.Timestamp().AsTime()] = true
}
