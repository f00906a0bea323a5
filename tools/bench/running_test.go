package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

// running is the built binary, on Linux.
type running struct {
	b       *testing.B
	proc    procfs.Proc
	otlp    pmetricotlp.GRPCClient
	metrics string
	stop    func()
}

func launch(b *testing.B, args ...string) *running {
	otlp, metrics := ports.Free(b), ports.Free(b)
	connection, err := grpc.NewClient(otlp, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	require.NoError(b, err)
	r := &running{b: b, otlp: pmetricotlp.NewGRPCClient(connection), metrics: "http://" + metrics + "/metrics"}
	cmd := exec.Command(builtBinary, append(args,
		"--set=receivers.otlp.protocols.grpc.endpoint="+otlp, "--set=receivers.otlp.protocols.http.endpoint="+ports.Free(b),
		"--set=exporters.foreshock_prometheus.endpoint="+metrics, "--set=service.telemetry.logs.level=warn")...)
	cmd.Stderr = os.Stderr
	require.NoError(b, cmd.Start(), "run make build first")
	r.stop = func() {
		if cmd.ProcessState == nil {
			require.NoError(b, connection.Close())
			require.NoError(b, cmd.Process.Signal(syscall.SIGTERM))
			require.NoError(b, cmd.Wait())
		}
	}
	b.Cleanup(r.stop)
	r.proc, err = procfs.NewProc(cmd.Process.Pid)
	require.NoError(b, err)
	require.Eventually(b, func() bool {
		_, err := scrape.Get(b.Context(), r.metrics)
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	return r
}

// send exports a reading of the fleet, in batches as a tier of agents would.
func (r *running) send(fleet fakejvm.Fleet, at time.Time) {
	for batch := range slices.Chunk(fleet, 200) {
		_, err := r.otlp.Export(r.b.Context(), pmetricotlp.NewExportRequestFromMetrics(batch.Read(at)))
		require.NoError(r.b, err)
	}
}

func (r *running) cpuSeconds() float64 {
	stat, err := r.proc.Stat()
	require.NoError(r.b, err)
	return stat.CPUTime()
}

func (r *running) peakMiB() float64 {
	status, err := r.proc.NewStatus()
	require.NoError(r.b, err)
	return float64(status.VmHWM) / (1 << 20)
}

// scrape fetches /metrics as Prometheus does, compressed, without parsing it.
func (r *running) scrape() {
	response, err := http.Get(r.metrics)
	require.NoError(r.b, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	require.NoError(r.b, err)
}

func (r *running) count(name string) int {
	page, err := scrape.Get(r.b.Context(), r.metrics)
	require.NoError(r.b, err)
	return len(page.Select(name))
}
