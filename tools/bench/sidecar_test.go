package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/javatest"
)

// launchSidecar watches one real JVM.
func launchSidecar(b *testing.B, args ...string) *running {
	workload := fmt.Sprint("watched-", os.Getpid())
	javatest.Start(b, workload, "-Xmx128m", "-Dload.rate=10")
	return launch(b, append(args, "--models", b.TempDir(), "--set=receivers.foreshock_jvm.include=["+workload+"]")...)
}

// BenchmarkSidecarCPU reads its JVM each second, and is scraped every 15. It
// learns early, so that the time measured is spent scoring.
func BenchmarkSidecarCPU(b *testing.B) {
	r := launchSidecar(b, "--set=connectors.foreshock.learning={min_samples: 64, min_span: 70s, warm_up: 0s}")
	for r.count("foreshock_anomaly_score") == 0 {
		time.Sleep(5 * time.Second)
	}
	const scrapes = 6
	before := r.cpuSeconds()
	for range scrapes {
		time.Sleep(step)
		r.scrape()
	}
	b.ReportMetric(100*(r.cpuSeconds()-before)/(scrapes*step.Seconds()), "%-of-a-core")
}

// BenchmarkSidecarMemory reads its JVM ten times as often, until it has trained
// on a full memory of healthy samples.
func BenchmarkSidecarMemory(b *testing.B) {
	r := launchSidecar(b, "--set=receivers.foreshock_jvm.collection_interval=100ms",
		"--set=connectors.foreshock.learning={min_span: 30s, warm_up: 0s, retrain_every: 1m}")
	for range 8 * time.Minute / step {
		time.Sleep(step)
		r.scrape()
	}
	b.ReportMetric(r.peakMiB(), "MiB")
	require.Equal(b, 1, r.count("foreshock_anomaly_score"))
}
