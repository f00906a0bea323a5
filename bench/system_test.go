package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/foreshock/foreshock/internal/fakejvm"
	"github.com/foreshock/foreshock/internal/javatest"
	"github.com/foreshock/foreshock/internal/scrape"
	"github.com/foreshock/foreshock/internal/sidecar"
)

// running is the built binary, on Linux.
type running struct {
	b             *testing.B
	proc          procfs.Proc
	otlp, metrics string
	stop          func()
}

func launch(b *testing.B, args ...string) *running {
	address := func() string {
		free, err := sidecar.FreeAddress("127.0.0.1:0")
		require.NoError(b, err)
		return free
	}
	r, metrics := &running{b: b, otlp: address()}, address()
	r.metrics = "http://" + metrics + "/metrics"
	cmd := exec.Command("../bin/foreshock", append(args,
		"--set=receivers.otlp.protocols.grpc.endpoint="+r.otlp, "--set=receivers.otlp.protocols.http.endpoint="+address(),
		"--set=exporters.foreshock_prometheus.endpoint="+metrics, "--set=service.telemetry.logs.level=warn")...)
	cmd.Stderr = os.Stderr
	require.NoError(b, cmd.Start(), "run make build first")
	r.stop = func() {
		if cmd.ProcessState == nil {
			require.NoError(b, cmd.Process.Signal(syscall.SIGTERM))
			require.NoError(b, cmd.Wait())
		}
	}
	b.Cleanup(r.stop)
	var err error
	r.proc, err = procfs.NewProc(cmd.Process.Pid)
	require.NoError(b, err)
	require.Eventually(b, func() bool {
		_, err := scrape.Get(b.Context(), r.metrics)
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	return r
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

func (r *running) count(name string, labels ...string) int {
	page, err := scrape.Get(r.b.Context(), r.metrics)
	require.NoError(r.b, err)
	return len(page.Select(name, labels...))
}

// BenchmarkSidecar watches one real JVM each second, and is scraped every 15.
// It learns early, so that the time measured is spent scoring.
func BenchmarkSidecar(b *testing.B) {
	workload := fmt.Sprint("watched-", os.Getpid())
	javatest.Start(b, workload, "-Xmx128m", "-Dload.rate=10")
	r := launch(b, "--models", b.TempDir(), "--set=receivers.foreshock_jvm.include=["+workload+"]",
		"--set=connectors.foreshock.learning={min_samples: 64, min_span: 70s, warm_up: 0s}")
	for r.count("foreshock_anomaly_score") == 0 {
		time.Sleep(5 * time.Second)
	}
	const scrapes, interval = 6, 15 * time.Second
	before := r.cpuSeconds()
	for range scrapes {
		time.Sleep(interval)
		r.scrape()
	}
	b.ReportMetric(100*(r.cpuSeconds()-before)/(scrapes*interval.Seconds()), "%-of-a-core")
	b.ReportMetric(r.peakMiB(), "MiB")
}

// BenchmarkGateway sends 50,000 JVMs in 1,000 workloads to the shipped gateway
// config, from nothing until well after every model is trained, and scrapes it
// once a step. Its clock runs three times as fast as the data's.
func BenchmarkGateway(b *testing.B) {
	const workloads, replicas, steps, step, speed = 1000, 50, 72, 15 * time.Second, 3
	models := b.TempDir()
	args := []string{
		"--config=../otelcol-config/gateway.yaml", "--set=connectors.foreshock.models.directory=" + models,
		"--set=service.telemetry.metrics.level=none", fmt.Sprint("--set=connectors.foreshock.emit_interval=", 5*time.Second/speed),
		fmt.Sprint("--set=connectors.foreshock.learning.cpu_budget=", 0.25*speed),
	}
	now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	fleet := fakejvm.NewFleet(workloads, replicas, now)
	send := func(r *running) {
		connection, err := grpc.NewClient(r.otlp, grpc.WithTransportCredentials(insecure.NewCredentials()))
		require.NoError(b, err)
		defer connection.Close()
		now = now.Add(step)
		for batch := range slices.Chunk(fleet, 200) {
			_, err := pmetricotlp.NewGRPCClient(connection).Export(b.Context(), pmetricotlp.NewExportRequestFromMetrics(batch.Read(now)))
			require.NoError(b, err)
		}
	}

	r := launch(b, args...)
	pace := time.NewTicker(step / speed)
	defer pace.Stop()
	for range steps {
		send(r)
		r.scrape()
		<-pace.C
	}
	b.ReportMetric(r.cpuSeconds()/(steps*step.Seconds()), "cores")
	b.ReportMetric(r.peakMiB(), "MiB")
	require.Equal(b, workloads*replicas, r.count("foreshock_anomaly_score"))
	r.stop()

	// What it costs to start with those models, and to take in one step.
	stored, _ := filepath.Glob(filepath.Join(models, "*.model.msgpack"))
	require.Len(b, stored, workloads)
	began := time.Now()
	r = launch(b, args...)
	send(r)
	for r.count("foreshock_entity_state", "state", "filling_window")+r.count("foreshock_anomaly_score") < workloads*replicas {
		send(r)
	}
	b.ReportMetric(time.Since(began).Seconds(), "s-to-restart")
}
