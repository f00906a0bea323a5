//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/testkit/ports"
	"github.com/foreshock/foreshock/internal/testkit/seriestest"
)

// A tab is a page in headless Chromium. Anything on its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))

	console, complaints := chromedp.Console(ctx), make(chan []string)
	go func() {
		var all []string
		for message, err := range console {
			if err == nil && !strings.Contains(message.Text, "ERR_CONNECTION") { // a test may stop the server
				all = append(all, message.Text)
			}
		}
		complaints <- all
	}()
	t.Cleanup(func() {
		cancel()
		assert.Empty(t, <-complaints)
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	require.NoError(b.t, err)
	return value
}

// shows waits until the page has each text.
func (b tab) shows(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
			shown := evaluate[string](b, "document.body.innerText")
			if strings.Contains(shown, text) {
				break
			}
			require.True(b.t, time.Now().Before(deadline), "the page lacks %q:\n%s", text, shown)
		}
	}
}

// click finds and clicks in one step, since a refresh replaces the elements.
func (b tab) click(selector string) {
	evaluate[bool](b, fmt.Sprintf("document.querySelector(%q).click(), true", selector))
}

// plotsAWarning asserts that the first chart has a line, with a band of warning at its end only.
func (b tab) plotsAWarning() {
	b.t.Helper()
	assert.Eventually(b.t, func() bool {
		return evaluate[bool](b, `{
			const canvas = document.querySelector(".chart canvas");
			const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {willReadFrequently: true});
			context.drawImage(canvas, 0, 0);
			const has = (x, wanted) => context.getImageData(x * canvas.width, 0, 1, canvas.height).data
				.reduce((n, _, i, all) => n + (i % 4 == 0 && wanted(all[i], all[i + 2])), 0);
			const red = (r, b) => r > b + 50, blue = (r, b) => b > r + 50;
			has(0.9, blue) > 0 && has(0.9, red) > 20 && has(0.3, red) < 10;
		}`)
	}, time.Minute, 100*time.Millisecond)
}

// fits asserts that nothing sticks out, wide or narrow, light or dark. With
// FORESHOCK_SCREENSHOTS set to a directory, it leaves pictures there.
func (b tab) fits(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		backgrounds := map[string]bool{}
		for _, scheme := range []string{"dark", "light"} {
			b.do(chromedp.EmulateViewport(width, 800))
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			require.NoError(b.t, err)
			assert.LessOrEqual(b.t, evaluate[int64](b, "document.documentElement.scrollWidth"), width, name)
			backgrounds[evaluate[string](b, "getComputedStyle(document.body).backgroundColor")] = true
			if directory := os.Getenv("FORESHOCK_SCREENSHOTS"); directory != "" {
				b.do(chromedp.Sleep(500 * time.Millisecond))
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				require.NoError(b.t, err)
				require.NoError(b.t, os.WriteFile(filepath.Join(directory, fmt.Sprintf("%s-%s-%d.png", name, scheme, width)), picture, 0o644))
			}
		}
		assert.Len(b.t, backgrounds, 2)
	}
}

// The parts share one browser, which takes longer to start than they do to run.
func TestThePagesInABrowser(t *testing.T) {
	t.Parallel()
	ctx := newTab(t).ctx
	t.Run("demo", func(t *testing.T) { testDemoPage(t, tab{t, ctx}) })
	t.Run("report", func(t *testing.T) { testReport(t, tab{t, ctx}) })
	t.Run("fleet", func(t *testing.T) { testFleetPage(t, tab{t, ctx}) })
}

func testDemoPage(t *testing.T, b tab) {
	address := ports.Free(t)
	stop := start(t, foreshock, "demo", "--listen", address)
	await(t, address, "the demo", func(scrape.Page) bool { return true })
	b.do(chromedp.Navigate("http://" + address))
	b.shows("search-3 is heading for failure", "Heap runs out in")

	b.click(".alarm")
	b.shows("jcmd PID GC.class_histogram", "Anomaly score", "Time left", "Live set", "recommended", "Heap runs out in\n1 min")
	b.plotsAWarning()
	b.fits("demo")

	b.click(".members a:last-child")
	b.shows("It behaves as its workload's model expects.")
	stop()
	b.shows("Foreshock is not answering")
}

func testReport(t *testing.T, b tab) {
	report := filepath.Join(t.TempDir(), "report.html")
	runToEnd(t, foreshock, "replay", "--html", report, "../../examples/recording/search.jsonl.gz")
	b.do(chromedp.Navigate("file://" + report))
	b.shows("Foreshock would have warned about search-3", "search.jsonl.gz")
	b.fits("report-fleet")
	b.click(".alarm")
	b.shows("Warning began", "Live set")
	b.plotsAWarning()
	b.fits("report")
	assert.Zero(t, evaluate[int](b, `performance.getEntriesByType("resource").length`), "a report should load nothing")
}

const markup = `<img src=x onerror="console.log('ran')"></script>&amp; #?=%`

// testFleetPage gives the exporter series alone, as one behind other collectors gets them.
func testFleetPage(t *testing.T, b tab) {
	args, _, address := onFreePorts(t)
	otlp := ports.Free(t)
	start(t, foreshock, append(append([]string{"--config", "../../otelcol-config/gateway.yaml"}, args...), set(
		"receivers.otlp.protocols.http.endpoint="+otlp, "service.pipelines.metrics/out.receivers=[foreshock, otlp]")...)...)
	await(t, address, "the gateway", func(scrape.Page) bool { return true })
	b.do(chromedp.Navigate("http://" + address))
	b.shows("Waiting for metrics")

	send := func(batch *seriestest.Batch) {
		body, err := new(pmetric.ProtoMarshaler).MarshalMetrics(batch.Metrics)
		require.NoError(t, err)
		response, err := http.Post("http://"+otlp+"/v1/metrics", "application/x-protobuf", strings.NewReader(string(body)))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusOK, response.StatusCode)
	}
	for minute := range 60 {
		send(troubles(minute))
	}
	send(seriestest.Fleet(10_000))
	b.shows("3 entities are heading for failure", "10,000\nhealthy", "The 100 riskiest of 1,007 workloads",
		"Unreadable: permission denied", "42%", "Memory overutilised", "CPU spin, earlier", markup)
	assert.Less(t, evaluate[int](b, `document.querySelectorAll("*").length`), 3000)
	b.fits("fleet")
	b.click(".alarm") // the urgent one is first, though another has less time left
	b.shows("Urgent · Deadlock", "Connections run out in", "Request latency", "40 ms")
	b.fits("urgent")
	b.click(".summary nav a")
	b.shows("1\nurgent", "2\nwarning")

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "09876"))
	b.shows("service-987-7d9c8b6f5d-09876")
	b.do(chromedp.Navigate("http://" + address + "/#search=onerror"))
	b.shows("Not scored")
	require.Eventually(t, func() bool { return evaluate[int](b, `document.querySelectorAll(".alarm").length`) == 1 }, time.Minute, 100*time.Millisecond)
	b.click(".alarm")
	b.shows("Anomaly score", markup)
	assert.Zero(t, evaluate[int](b, `document.images.length`))
	b.fits("names")

	namesakes := seriestest.NewBatch(time.Now())
	in := func(cluster string) seriestest.Subject {
		return seriestest.Subject{Cluster: cluster, Namespace: "data", Workload: "ledger", Entity: "ledger-0", Kind: "jvm"}
	}
	send(namesakes.Scored(in("prod-eu"), 0.3).Scored(in("staging"), 4).Add(in("staging"), series.Warning, "thread_leak", 1))
	b.do(chromedp.Navigate("http://" + address + "/#search=ledger"))
	b.shows("prod-eu / data · 1 entity", "staging / data / ledger")
	b.fits("clusters")
	b.click(`a.row[href*="prod-eu"]`)
	b.shows("All workloads / prod-eu / data", "It behaves as its workload's model expects.")
}

// troubles is one minute of the past hour in a fleet that has a bit of everything.
func troubles(minute int) *seriestest.Batch {
	b := seriestest.NewBatch(time.Now().Add(time.Duration(minute-60) * time.Minute))
	jvm := func(workload string) seriestest.Subject {
		return seriestest.Subject{Namespace: "shop", Workload: workload, Entity: workload + "-7d9c8b6f5d-x2kqp", Kind: "jvm", Node: "node-1"}
	}
	calm, since := 0.3+0.1*math.Sin(float64(minute)), float64(max(0, minute-40))
	for workload, cause := range map[string]string{"cart": "heap_leak", "payments": "deadlock", markup: "unknown"} {
		b.Scored(jvm(workload), calm+since/float64(len(cause)))
		if since > 8 {
			b.Add(jvm(workload), series.Warning, cause, 1)
			for metric, value := range map[series.Metric]float64{series.FeatureScore: since, series.FeatureObserved: 3 * since, series.FeatureExpected: 2} {
				b.Add(jvm(workload), metric, markup, value)
			}
		}
	}
	if since > 8 {
		b.Add(jvm("payments"), series.WarningUrgent, "deadlock", 1)
		for metric, value := range map[series.Metric]float64{series.FeatureScore: since, series.FeatureObserved: since / 25, series.FeatureExpected: 0.04} {
			b.Add(jvm("payments"), metric, "request_latency", value)
		}
		b.Add(jvm("payments"), series.Exhaustion, "connections", 7200)
	}
	b.Add(jvm("cart"), series.Exhaustion, "heap", 9000-300*since)
	if minute >= 10 && minute < 20 {
		b.Scored(jvm("indexer"), 2+calm).Add(jvm("indexer"), series.Warning, "cpu_spin", 1)
	} else {
		b.Scored(jvm("indexer"), calm).End(jvm("indexer"), series.Warning, "cpu_spin")
	}
	b.Add(jvm("legacy"), series.EntityState, "unreadable_permission_denied", 1).Add(jvm("reviews"), series.EntityState, "learning", 1)
	b.Add(seriestest.Subject{Namespace: "shop", Workload: "reviews"}, series.LearningProgress, "", 0.425)
	cart := seriestest.Subject{Namespace: "shop", Workload: "cart"}
	b.Add(cart, series.LearningProgress, "", 1).Add(cart, series.ReplicasCurrent, "", 4).Add(cart, series.ReplicasRecommended, "", 6)
	node := seriestest.Subject{Workload: "nodes", Entity: "node-1", Kind: "node"}
	return b.Scored(node, calm).Add(node, series.NodeOverutilized, "memory", 1)
}
