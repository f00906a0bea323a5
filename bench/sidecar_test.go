package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/foreshock/foreshock/internal/javatest"
)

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
