//go:build e2e

package e2e

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

const (
	// Made-up JVMs are played with old timestamps, as fast as they are taken in.
	playedStep = 15 * time.Second
	window     = 30 // samples
)

var playedFrom = time.Date(2020, 1, 6, 0, 0, 0, 0, time.UTC)

// collector is a process that takes OTLP, and is killed rather than stopped.
type collector struct {
	t                        *testing.T
	cmd                      *exec.Cmd
	grpc, http, metrics, own string
}

// launch runs a command line with its servers on free ports.
func launch(t *testing.T, scores bool, command ...string) *collector {
	c := &collector{t: t, grpc: ports.Free(t), http: ports.Free(t), metrics: ports.Free(t), own: ports.Free(t)}
	c.cmd = exec.Command(command[0], slices.Concat(command[1:], ownMetricsOn(t, c.own), set(
		"receivers.otlp.protocols.grpc.endpoint="+c.grpc, "receivers.otlp.protocols.http.endpoint="+c.http))...)
	if scores {
		c.cmd.Args = append(c.cmd.Args, set("exporters.foreshock_prometheus.endpoint="+c.metrics)...)
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	c.cmd.Stdout, c.cmd.Stderr = log, log
	require.NoError(t, c.cmd.Start())
	t.Cleanup(func() {
		if c.kill(); t.Failed() {
			said := readText(t, log.Name())
			t.Logf("%v ended with:\n%s", c.cmd.ProcessState, said[max(0, len(said)-3000):])
		}
	})
	says := func(text string) bool { return strings.Contains(readText(t, log.Name()), text) }
	const taken = "address already in use" // by another test, since it was found free
	if c.until("start-up", func() bool { return says("Everything is ready") || says(taken) }); says(taken) {
		c.kill()
		return launch(t, scores, command...)
	}
	return c
}

// launchScorer is launch for the shipped scorer's config.
func launchScorer(t *testing.T, program []string, models string, settings ...string) *collector {
	args := set("connectors.foreshock.models.directory="+models, "connectors.foreshock.emit_interval=50ms")
	for _, setting := range settings {
		args = append(args, set("connectors.foreshock."+setting)...)
	}
	return launch(t, true, slices.Concat(program, []string{"--config", "../../otelcol-config/scale-out-scorer.yaml"}, args)...)
}

func (c *collector) kill() {
	if c.cmd.ProcessState == nil {
		_ = c.cmd.Process.Kill() // it may have died already, which the test will have noticed
		_ = c.cmd.Wait()
	}
}

func (c *collector) until(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func (c *collector) post(body []byte, encoding string) (status int) {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, "http://"+c.http+"/v1/metrics", bytes.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/x-protobuf")
	request.Header.Set("Content-Encoding", encoding)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (c *collector) send(md pmetric.Metrics) {
	body, err := new(pmetric.ProtoMarshaler).MarshalMetrics(md)
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, c.post(body, ""))
}

func (c *collector) get(address string) scrape.Page {
	page, err := scrape.Get(c.t.Context(), "http://"+address+"/metrics")
	require.NoError(c.t, err)
	return page
}

func (c *collector) page() scrape.Page { return c.get(c.metrics) }

// count adds up one of the Collector's own metrics, named without prefix and suffix.
func (c *collector) count(name string, labels ...string) (sum float64) {
	page := c.get(c.own)
	for _, s := range slices.Concat(page.Select("otelcol_"+name, labels...), page.Select("otelcol_"+name+"_total", labels...)) {
		sum += s.Value
	}
	return sum
}
