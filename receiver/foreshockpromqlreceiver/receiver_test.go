package foreshockpromqlreceiver_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/foreshock/foreshock/internal/testkit/promqltest"
	"github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver"
)

type settings = map[string]any

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func configure(s settings) (component.Config, error) {
	config := foreshockpromqlreceiver.NewFactory().CreateDefaultConfig()
	if err := confmap.NewFromStringMap(s).Unmarshal(config); err != nil {
		return nil, err
	}
	return config, confmap.Validate(config)
}

type harness struct {
	t          *testing.T
	prometheus *promqltest.Server
	config     component.Config
	extensions map[component.ID]component.Component

	// Of the latest run.
	receiver component.Component
	sink     *consumertest.MetricsSink
	logs     *observer.ObservedLogs
	statuses chan componentstatus.Status
}

func (h *harness) Report(event *componentstatus.Event) { h.statuses <- event.Status() }

func (h *harness) GetExtensions() map[component.ID]component.Component { return h.extensions }

// prepare serves handler, which leads to prometheus.
func prepare(t *testing.T, prometheus *promqltest.Server, handler http.Handler, s settings) *harness {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	all := settings{"endpoint": server.URL, "interval": "100ms"}
	maps.Copy(all, s)
	config, err := configure(all)
	require.NoError(t, err)
	return &harness{t: t, prometheus: prometheus, config: config}
}

func start(t *testing.T, prometheus *promqltest.Server, s settings) *harness {
	return prepare(t, prometheus, prometheus, s).start()
}

func (h *harness) start() *harness {
	factory := foreshockpromqlreceiver.NewFactory()
	set := receivertest.NewNopSettings(factory.Type())
	core, logs := observer.New(zap.InfoLevel)
	set.ID, set.Logger = component.NewID(factory.Type()), zap.New(core)
	h.sink, h.logs, h.statuses = &consumertest.MetricsSink{}, logs, make(chan componentstatus.Status, 9)
	r, err := factory.CreateMetrics(h.t.Context(), set, h.config, h.sink)
	require.NoError(h.t, err)
	require.NoError(h.t, r.Shutdown(h.t.Context()), "before it has started")
	require.NoError(h.t, r.Start(h.t.Context(), h))
	h.receiver = r
	h.t.Cleanup(func() {
		assert.NoError(h.t, r.Shutdown(context.Background()))
		assert.NoError(h.t, r.Shutdown(context.Background()))
	})
	return h
}

func (h *harness) stop() { require.NoError(h.t, h.receiver.Shutdown(h.t.Context())) }

func (h *harness) setClock(now time.Time) { h.prometheus.Change(func() { h.prometheus.Now = now }) }

func (h *harness) awaitLog(snippet string) {
	h.t.Helper()
	require.Eventually(h.t, func() bool { return h.logs.FilterMessageSnippet(snippet).Len() > 0 }, time.Minute, 10*time.Millisecond, snippet)
}

// point is one that was passed on, with its marks.
type point struct {
	time    time.Time
	history bool
}

// points returns those of a job, in the preview or outside it.
func (h *harness) points(job string, preview bool) (all []point) {
	for _, md := range h.sink.AllMetrics() {
		for _, rm := range md.ResourceMetrics().All() {
			scope := rm.ScopeMetrics().At(0)
			marks := scope.Scope().Attributes().AsRaw()
			if rm.Resource().Attributes().AsRaw()["service.name"] == job && (marks["foreshock.preview"] == true) == preview {
				for _, p := range scope.Metrics().At(0).Gauge().DataPoints().All() {
					all = append(all, point{p.Timestamp().AsTime(), marks["foreshock.history"] == true})
				}
			}
		}
	}
	return all
}

// await waits for a sample. Every one before it must have come once, in order.
func (h *harness) await(job string, preview bool, last time.Time) (all []point) {
	h.t.Helper()
	require.Eventually(h.t, func() bool {
		all = h.points(job, preview)
		return len(all) > 0 && all[len(all)-1].time.Equal(last)
	}, time.Minute, 10*time.Millisecond)
	for i := 1; i < len(all); i++ {
		require.Equal(h.t, promqltest.Step, all[i].time.Sub(all[i-1].time))
	}
	return all
}

// readUpTo waits for a sample, and returns how much was read up to it.
func (h *harness) readUpTo(last time.Time) time.Duration {
	h.t.Helper()
	return time.Duration(len(h.await("shop", false, last))) * promqltest.Step
}

func TestHistoryThenNewsAndAnOutageLosesNothing(t *testing.T) {
	prometheus := &promqltest.Server{Now: noon, Authorization: "Bearer sesame"}
	change := func(now time.Time, down bool) {
		prometheus.Change(func() { prometheus.Now, prometheus.Down = now, down })
	}
	h := start(t, prometheus, settings{"headers": settings{"Authorization": "Bearer sesame"}, "extra_metrics": []any{"queue_depth"}})
	assert.Equal(t, 24*time.Hour, h.readUpTo(noon))

	change(noon.Add(30*time.Second), false)
	h.readUpTo(noon.Add(30 * time.Second))

	change(noon.Add(time.Minute), true)
	assert.Equal(t, componentstatus.StatusRecoverableError, <-h.statuses)
	change(noon.Add(20*time.Minute), false)
	assert.Equal(t, componentstatus.StatusOK, <-h.statuses)
	h.readUpTo(noon.Add(20 * time.Minute))

	prometheus.Lock()
	defer prometheus.Unlock()
	assert.Contains(t, prometheus.Query, "|queue_depth|")
}

func TestLateSamplesAreThePresent(t *testing.T) {
	late := promqltest.CPU("shop")
	late.Late = 3 * time.Minute
	h := start(t, &promqltest.Server{Now: noon, Series: []promqltest.Series{late}}, settings{"history": "15m", "directory": t.TempDir()})
	h.awaitLog("Read history")
	h.setClock(noon.Add(promqltest.Step))
	newest := noon.Add(promqltest.Step - late.Late)
	assert.Contains(t, h.await("shop", false, newest), point{time: newest})
	h.awaitLog("stores some samples late")

	h.stop()
	assert.Contains(t, h.start().await("shop", false, newest), point{time: newest}, "from the first poll after a restart")
}

func TestSamplesTooLateToFollowAreReported(t *testing.T) {
	late := promqltest.CPU("shop")
	late.Late = time.Hour
	h := start(t, &promqltest.Server{Now: noon, Series: []promqltest.Series{late, {Name: "up", Job: "other"}}}, nil)
	assert.Equal(t, componentstatus.StatusRecoverableError, <-h.statuses)
	h.awaitLog("no recent JVM")
}

func TestADeadStoreHidesNoOtherAndIsReadWhenItIsBack(t *testing.T) {
	thanos := &promqltest.Server{Kind: promqltest.Thanos, Now: noon, Series: []promqltest.Series{promqltest.CPU("shop"), promqltest.CPU("far")}}
	h := start(t, thanos, settings{"history": "15m"})
	h.awaitLog("Read history")
	later := noon.Add(4 * time.Minute)
	thanos.Change(func() { thanos.Now, thanos.Series[1].StoreDown = later, true })
	h.readUpTo(later)
	h.awaitLog("partial answers")

	thanos.Change(func() { thanos.Series[1].StoreDown = false })
	h.await("far", false, later)
	h.awaitLog("Reading from Prometheus again")
}

func TestReadingFollowsAClockThatIsSetBack(t *testing.T) {
	h := start(t, &promqltest.Server{Now: noon.Add(2 * time.Hour)}, settings{"history": "15m"})
	h.awaitLog("Read history")
	h.sink.Reset()
	h.setClock(noon)
	h.await("shop", false, noon)
}

func TestHistoryIsBounded(t *testing.T) {
	h := start(t, &promqltest.Server{Now: noon}, settings{"max_history_samples": 240})
	assert.InDelta(t, 60, h.readUpTo(noon).Minutes(), 5)
}

func TestAWrongSettingIsNamed(t *testing.T) {
	require.NoError(t, componenttest.CheckConfigStruct(foreshockpromqlreceiver.NewFactory().CreateDefaultConfig()))
	for want, s := range map[string]settings{
		"endpoint: the Prometheus address must be a URL": {},
		"history is 24ns":          {"history": 24},
		"interval is 15ns":         {"interval": 15},
		"max_history_samples is 0": {"max_history_samples": 0},
		"must be label matchers":   {"labels": "cluster=eu"},
		"replaces auth and header": {"http_config_file": "a", "headers": settings{"a": "b"}},
	} {
		_, err := configure(s)
		assert.ErrorContains(t, err, want)
	}
}
