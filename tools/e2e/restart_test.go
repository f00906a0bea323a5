//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// leakingCluster has three pods. The heap of one has been filling for 40 minutes, and is
// three quarters full.
func leakingCluster() cluster {
	onset := time.Now().Add(-40 * time.Minute)
	return func(at time.Time) []string {
		const jvm = `{namespace="shop",job="pods",instance="shop0:80",container="app",pod="checkout-7d9c6b5f4-x2k4b"`
		collected := at.Truncate(10 * time.Second)
		live, garbage := 1e8+1.6e7*max(collected.Sub(onset).Minutes(), 0), 5e6*at.Sub(collected).Seconds()
		rows := slices.DeleteFunc(clusterRows("shop", 3, at), func(row string) bool { return strings.HasPrefix(row, "jvm_memory_used_bytes"+jvm) })
		return append(rows,
			fmt.Sprintf(`jvm_memory_used_bytes%s,area="heap",id="G1 Old Gen"} %.0f`, jvm, live+garbage),
			fmt.Sprintf(`jvm_gc_pause_seconds_count%s,action="end of major GC",gc="G1 Old Generation"} %d`, jvm, collected.Unix()/10%1e6),
			fmt.Sprintf(`jvm_gc_pause_seconds_sum%s,action="end of major GC",gc="G1 Old Generation"} %.2f`, jvm, float64(collected.Unix()/10%1e6)/100),
			fmt.Sprintf("jvm_gc_live_data_size_bytes%s} %.0f", jvm, live),
			fmt.Sprintf("jvm_gc_max_data_size_bytes%s} 1e9", jvm))
	}
}

// gate stands before a server, wants credentials, and leaves some requests
// hanging. So a test counts polls, and does not depend on the machine's speed.
type gate struct {
	*httptest.Server
	polls atomic.Int64 // how many more it lets through
	past  atomic.Bool  // whether it lets queries for more than 20 minutes ago through
}

func newGate(t *testing.T, server, authorization string) *gate {
	target, err := url.Parse(server)
	require.NoError(t, err)
	g, proxy := &gate{}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_ = r.ParseForm() // a broken request fails at the server
		for !g.admits(r.Form) {
			select {
			case <-r.Context().Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
		r.Method, r.URL.RawQuery, r.Body, r.ContentLength = http.MethodGet, r.Form.Encode(), http.NoBody, 0
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(g.Close)
	return g
}

func (g *gate) admits(form url.Values) bool {
	if form.Get("query") == "time()" { // with which each poll begins
		return g.polls.Add(-1) >= 0
	}
	seconds, err := strconv.ParseFloat(form.Get("time"), 64)
	return err != nil || g.past.Load() || time.Since(time.Unix(int64(seconds), 0)) < 20*time.Minute
}

func (g *gate) allow(polls int64, past bool) {
	g.polls.Store(polls)
	g.past.Store(past)
}

func TestARestartInMidWarningLeavesNoGapLongerThanTwoPolls(t *testing.T) {
	withEachServer(t, func(t *testing.T, store func(cluster, *testing.T) string) {
		// Each server tries one of the binary's two extensions.
		authorization, extension, credentials := "Bearer sesame", "bearertokenauth", []string{"extensions.bearertokenauth.token=sesame"}
		if strings.HasSuffix(t.Name(), "VictoriaMetrics") {
			authorization, extension = "Basic bWU6c2VzYW1l", "basic_auth"
			credentials = []string{"extensions.basic_auth.client_auth.username=me", "extensions.basic_auth.client_auth.password=sesame"}
		}
		g, metrics, models := newGate(t, store(leakingCluster(), t), authorization), ports.Free(t), t.TempDir()
		args := slices.Concat([]string{"--prometheus", g.URL, "--listen", metrics, "--models", models}, set(credentials...), set(
			"service.extensions=["+extension+"]", "receivers.foreshock_promql.auth.authenticator="+extension,
			"connectors.foreshock.emit_interval=200ms", "service.telemetry.metrics.level=none"))
		advises := func(page scrape.Page) bool { return page.Value("foreshock_replicas_recommended") > 3 }
		warns := func(page scrape.Page) bool {
			return advises(page) && len(page.Select("foreshock_warning", "cause", "heap_leak")) == 1
		}
		scores := func(page scrape.Page) bool {
			return warns(page) && len(page.Select("foreshock_anomaly_score", "kind", "jvm")) == 3
		}
		catchUp := func() {
			g.allow(math.MaxInt64, true)
			await(t, metrics, "scores, and a stored position", func(page scrape.Page) bool {
				positions, _ := filepath.Glob(filepath.Join(models, "position.*"))
				return len(positions) == 1 && scores(page)
			})
		}

		g.allow(2, false)
		stop, _ := startKillable(t, foreshock, args...)
		page := await(t, metrics, "the present, before any history", advises)
		assert.Len(t, page.Select("foreshock_entity_state"), 6)
		catchUp()

		stop()
		g.allow(2, false)
		_, kill := startKillable(t, foreshock, args...)
		await(t, metrics, "the warning after a clean stop", warns)
		catchUp()

		kill()
		g.allow(2, false)
		start(t, foreshock, args...)
		await(t, metrics, "the warning after a kill", warns)
		catchUp()
	})
}
