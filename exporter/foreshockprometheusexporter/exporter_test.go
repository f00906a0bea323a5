package foreshockprometheusexporter_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter"
	"github.com/foreshock/foreshock/internal/input/scrape"
)

func create(t testing.TB, settings map[string]any) (exporter.Metrics, error) {
	factory := foreshockprometheusexporter.NewFactory()
	config := factory.CreateDefaultConfig()
	require.NoError(t, componenttest.CheckConfigStruct(config))
	require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(config))
	if err := confmap.Validate(config); err != nil {
		return nil, err
	}
	return factory.CreateMetrics(t.Context(), exportertest.NewNopSettings(factory.Type()), config)
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func freeAddress(t testing.TB) string {
	listener := listen(t)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// start runs an exporter on a free port, and returns it with its URL.
func start(t testing.TB, settings map[string]any) (exporter.Metrics, string) {
	address := freeAddress(t)
	settings["endpoint"] = address
	e, err := create(t, settings)
	require.NoError(t, err)
	require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { assert.NoError(t, e.Shutdown(t.Context())) })
	return e, "http://" + address
}

// serve starts an exporter and returns it with a function that scrapes it.
func serve(t *testing.T, expireAfter string) (exporter.Metrics, func() []string) {
	e, url := start(t, map[string]any{"expire_after": expireAfter})
	return e, func() (lines []string) {
		page, err := scrape.Get(t.Context(), url+"/metrics")
		assert.NoError(t, err)
		for _, s := range page {
			lines = append(lines, s.String())
		}
		return lines
	}
}

func gauge(name, unit string, value float64, attributes ...string) (pmetric.Metrics, pmetric.NumberDataPoint) {
	md := pmetric.NewMetrics()
	m := md.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	m.SetName(name)
	m.SetUnit(unit)
	point := m.SetEmptyGauge().DataPoints().AppendEmpty()
	point.SetDoubleValue(value)
	for i := 0; i < len(attributes); i += 2 {
		point.Attributes().PutStr(attributes[i], attributes[i+1])
	}
	return md, point
}

func TestASeriesIsServedUpdatedAndDroppedWhenItEnds(t *testing.T) {
	e, lines := serve(t, "5m")
	send := func(md pmetric.Metrics, _ pmetric.NumberDataPoint) {
		require.NoError(t, e.ConsumeMetrics(t.Context(), md))
	}
	send(gauge("foreshock.exhaustion", "s", 60, "k8s.namespace.name", "shop", "entity", "a"))
	send(gauge("foreshock.exhaustion", "s", 50, "entity", "a", "k8s.namespace.name", "shop"))
	send(gauge("foreshock.learning.progress", "1", 0.5, "workload", "odd \"name\"\n\xff"))
	assert.Equal(t, []string{
		`foreshock_exhaustion_seconds{entity="a", k8s_namespace_name="shop"} 50`,
		`foreshock_learning_progress_ratio{workload="odd \"name\"\n` + "\uFFFD" + `"} 0.5`,
	}, lines())

	md, point := gauge("foreshock.exhaustion", "s", 0, "k8s.namespace.name", "shop", "entity", "a")
	point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
	send(md, point)
	assert.Len(t, lines(), 1)
}

func TestASeriesThatFallsSilentExpires(t *testing.T) {
	e, lines := serve(t, "1s")
	md, _ := gauge("foreshock.warning", "", 1)
	require.NoError(t, e.ConsumeMetrics(t.Context(), md))
	require.NotEmpty(t, lines())
	assert.Eventually(t, func() bool { return len(lines()) == 0 }, 30*time.Second, 100*time.Millisecond)
}

func TestLabelsThatWouldSpoilThePageAreDropped(t *testing.T) {
	e, lines := serve(t, "5m")
	for _, attributes := range [][]string{{"a.b", "1", "a_b", "2"}, {"__name__", "other"}, {"", "1"}, {"path", `c:\é`}, {"path", `c:\é`, "empty", ""}} {
		md, _ := gauge("fine", "", 1, attributes...)
		require.NoError(t, e.ConsumeMetrics(t.Context(), md))
	}
	assert.Equal(t, []string{`fine{path="c:\\é"} 1`}, lines())
}

func TestTheStatusPageCanBeMovedOrTurnedOff(t *testing.T) {
	showsShop := func(url string) bool {
		response, err := http.Get(url + "/api/overview")
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return strings.Contains(string(body), `"workload":"shop"`)
	}
	run := func(status map[string]any) (url string) {
		e, url := start(t, map[string]any{"status": status})
		md, _ := gauge("foreshock.warning", "", 1, "workload", "shop", "entity", "shop-1", "cause", "deadlock")
		require.NoError(t, e.ConsumeMetrics(t.Context(), md))
		page, err := scrape.Get(t.Context(), url+"/metrics")
		require.NoError(t, err)
		assert.Len(t, page, 1)
		return url
	}
	assert.True(t, showsShop(run(map[string]any{})))
	assert.False(t, showsShop(run(map[string]any{"enabled": false})))
	apart := freeAddress(t)
	assert.False(t, showsShop(run(map[string]any{"endpoint": apart})))
	assert.True(t, showsShop("http://"+apart))
}

func TestLifecycle(t *testing.T) {
	listener := listen(t)
	settings := map[string]any{"endpoint": listener.Addr().String()}
	blocked, err := create(t, settings)
	require.NoError(t, err)
	assert.ErrorContains(t, blocked.Start(t.Context(), componenttest.NewNopHost()), "choose another endpoint")
	require.NoError(t, blocked.Shutdown(t.Context()))
	require.NoError(t, listener.Close())

	for range 2 {
		e, err := create(t, settings)
		require.NoError(t, err)
		require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
		require.NoError(t, e.Shutdown(t.Context()))
		require.NoError(t, e.Shutdown(t.Context()))
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	_, err := create(t, map[string]any{"endpoint": "9464"})
	assert.ErrorContains(t, err, `endpoint is "9464"; it must be host:port`)
	_, err = create(t, map[string]any{"expire_after": "0s"})
	assert.ErrorContains(t, err, "expire_after is 0s; it must be a duration of at least 1s")
	_, err = create(t, map[string]any{"status": map[string]any{"endpoint": "9465"}})
	assert.ErrorContains(t, err, `status: endpoint is "9465"; it must be host:port`)
	_, err = create(t, map[string]any{"status": map[string]any{"history": "3s"}})
	assert.ErrorContains(t, err, "status: history is 3s; it must be a duration of at least 1m")
}
