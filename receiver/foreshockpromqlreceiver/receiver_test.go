package foreshockpromqlreceiver_test

import (
	"context"
	"maps"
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
	component.Host
	t        *testing.T
	sink     consumertest.MetricsSink
	statuses chan componentstatus.Status
}

func (h *harness) Report(event *componentstatus.Event) { h.statuses <- event.Status() }

func start(t *testing.T, prometheus *promqltest.Server, s settings) *harness {
	server := httptest.NewServer(prometheus)
	t.Cleanup(server.Close)
	all := settings{"endpoint": server.URL, "interval": "100ms"}
	maps.Copy(all, s)
	config, err := configure(all)
	require.NoError(t, err)

	h, factory := &harness{Host: componenttest.NewNopHost(), t: t, statuses: make(chan componentstatus.Status, 9)}, foreshockpromqlreceiver.NewFactory()
	r, err := factory.CreateMetrics(t.Context(), receivertest.NewNopSettings(factory.Type()), config, &h.sink)
	require.NoError(t, err)
	require.NoError(t, r.Shutdown(t.Context()), "before it has started")
	require.NoError(t, r.Start(t.Context(), h))
	t.Cleanup(func() {
		assert.NoError(t, r.Shutdown(context.Background()))
		assert.NoError(t, r.Shutdown(context.Background()))
	})
	return h
}

// readUpTo waits for a sample, and returns the time from the first one to it.
// Every sample in between must have come once, in order.
func (h *harness) readUpTo(last time.Time) time.Duration {
	var times []time.Time
	require.Eventually(h.t, func() bool {
		times = nil
		for _, md := range h.sink.AllMetrics() {
			for _, point := range md.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().At(0).Gauge().DataPoints().All() {
				times = append(times, point.Timestamp().AsTime())
			}
		}
		return len(times) > 0 && times[len(times)-1].Equal(last)
	}, time.Minute, 10*time.Millisecond)
	for i := 1; i < len(times); i++ {
		require.Equal(h.t, promqltest.Step, times[i].Sub(times[i-1]))
	}
	return last.Sub(times[0]) + promqltest.Step
}

func TestHistoryThenNewsAndAnOutageLosesNothing(t *testing.T) {
	prometheus := &promqltest.Server{Now: noon, Token: "sesame"}
	change := func(now time.Time, down bool) {
		prometheus.Lock()
		defer prometheus.Unlock()
		prometheus.Now, prometheus.Down = now, down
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
