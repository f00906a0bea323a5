package promql_test

import (
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/testkit/promqltest"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// connect returns a client that has asked for the time, as every reader does first.
func connect(t *testing.T, s *promqltest.Server) *promql.Client {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	client, err := promql.NewClient(server.URL, "", server.Client().Transport, func(name string) bool { return name == "up" || strings.HasPrefix(name, "jvm_") })
	require.NoError(t, err)
	now, err := client.Now(t.Context())
	require.NoError(t, err)
	require.WithinDuration(t, s.Now, now, 0)
	return client
}

// seen holds the times of samples, by "job metric".
type seen map[string][]time.Time

func (s seen) read(pages iter.Seq2[*promql.Page, error]) error {
	for page, err := range pages {
		if err != nil {
			return err
		}
		for _, md := range page.Requests(promql.RequestSpan) {
			for _, rm := range md.ResourceMetrics().All() {
				job, _ := rm.Resource().Attributes().Get("service.name")
				for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
					for _, point := range m.Gauge().DataPoints().All() {
						key := job.Str() + " " + m.Name()
						s[key] = append(s[key], point.Timestamp().AsTime())
					}
				}
			}
		}
	}
	return nil
}

// requireAll checks that a series has each sample after from and up to to, once and in order.
func (s seen) requireAll(t *testing.T, series promqltest.Series, from, to time.Time) {
	t.Helper()
	var want []time.Time
	for at := from.Add(promqltest.Step); !at.After(to); at = at.Add(promqltest.Step) {
		want = append(want, at)
	}
	require.Equal(t, want, s[series.Job+" "+series.Name], series)
}

// readAll reads up to noon, and checks that nothing is missing.
func readAll(t *testing.T, client *promql.Client, server *promqltest.Server, span time.Duration) {
	t.Helper()
	got := seen{}
	require.NoError(t, got.read(client.Pages(t.Context(), noon.Add(-span), noon)))
	require.Len(t, got, len(server.Series))
	for _, series := range server.Series {
		got.requireAll(t, series, noon.Add(-span), noon)
	}
}

func manyMetrics(n int) (all []promqltest.Series) {
	for i := range n {
		all = append(all, promqltest.Series{Name: fmt.Sprintf("jvm_metric_with_a_name_as_long_as_real_ones_%d", i), Job: "shop"})
	}
	return all
}

func TestEachKindOfServerGivesHundredsOfMetrics(t *testing.T) {
	for _, kind := range []promqltest.Kind{promqltest.Prometheus, promqltest.Thanos, promqltest.VictoriaMetrics, promqltest.Google} {
		t.Run(string(kind), func(t *testing.T) {
			server := &promqltest.Server{Kind: kind, Now: noon, Series: manyMetrics(400)}
			readAll(t, connect(t, server), server, 3*time.Minute)
		})
	}
}

func TestAQueryThatIsTooMuchIsMadeSmallerWhateverItsStatus(t *testing.T) {
	for _, status := range []int{400, 413, 422, 500, 502, 503, 504} {
		for _, server := range []*promqltest.Server{{Longest: 40 * time.Second}, {MostSeries: 3}} {
			server.Now, server.Series, server.TooMuch = noon, manyMetrics(10), status
			readAll(t, connect(t, server), server, 10*time.Minute)
		}
	}
}

func TestPagesGrowAgainButSeldomTryWhatKeepsFailing(t *testing.T) {
	server := &promqltest.Server{Now: noon, Longest: 40 * time.Second}
	client := connect(t, server)
	readAll(t, client, server, time.Hour)
	refused := slices.DeleteFunc(slices.Clone(server.Ranges), func(d time.Duration) bool { return d <= server.Longest })
	assert.Less(t, len(refused), 10, "for 120 pages")

	server.Change(func() { server.Longest, server.Ranges = 0, nil })
	readAll(t, client, server, 2*time.Hour)
	assert.GreaterOrEqual(t, slices.Max(server.Ranges), 2*time.Minute)
}

func TestNeitherAnOutageNorThrottlingShrinksPages(t *testing.T) {
	server := &promqltest.Server{Now: noon, Overloaded: true}
	client := connect(t, server)
	for range 5 {
		require.ErrorContains(t, seen{}.read(client.Pages(t.Context(), noon.Add(-time.Hour), noon)), fmt.Sprint(http.StatusServiceUnavailable))
	}
	server.Change(func() { server.Overloaded, server.Throttle, server.Ranges = false, 1, nil })
	readAll(t, client, server, 4*time.Minute)
	assert.Len(t, server.Ranges, 3, "two pages, and the query that was told to wait")
}

func TestAMetricThatIsTooMuchByItselfIsAnError(t *testing.T) {
	server := &promqltest.Server{Now: noon, MostSeries: 1, Series: []promqltest.Series{promqltest.CPU("a"), promqltest.CPU("b")}}
	assert.ErrorContains(t, seen{}.read(connect(t, server).Pages(t.Context(), noon.Add(-time.Hour), noon)), "too much")
}

func TestAPartialAnswerIsAnErrorUnlessItIsAccepted(t *testing.T) {
	for _, kind := range []promqltest.Kind{promqltest.Prometheus, promqltest.Thanos, promqltest.VictoriaMetrics} {
		server := &promqltest.Server{Kind: kind, Now: noon, Series: []promqltest.Series{promqltest.CPU("eu"), promqltest.CPU("us")}}
		server.Series[1].StoreDown = true
		client, got, from := connect(t, server), seen{}, noon.Add(-time.Minute)
		require.ErrorIs(t, got.read(client.Pages(t.Context(), from, noon)), promql.ErrPartial, kind)
		require.Empty(t, got)

		client.AcceptPartial = true
		require.NoError(t, got.read(client.Pages(t.Context(), from, noon)))
		got.requireAll(t, server.Series[0], from, noon)
		assert.ErrorIs(t, client.Partial, promql.ErrPartial, kind)
	}
}
