package foreshockjvmreceiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
)

func BenchmarkReading(b *testing.B) {
	m := newMachine(b)
	m.write("sys/fs/cgroup/system.slice/billing.service", files{
		"cgroup.procs": "", "cpu.stat": "usage_usec 1\nnr_periods 1\nnr_throttled 1\n", "cpu.max": "50000 100000\n",
		"memory.current": "2\n", "memory.stat": "inactive_file 1\n", "memory.max": "4\n",
	})
	m.run(proc{pid: 100, cgroup: inUnit("billing")})
	config := m.config()
	config.DiscoveryInterval = time.Hour
	scraper := foreshockjvmreceiver.StartScraper(b, config)

	b.ReportAllocs()
	for b.Loop() {
		metrics, err := scraper.ScrapeMetrics(b.Context())
		require.NoError(b, err)
		require.Equal(b, 18, metrics.MetricCount())
	}
}
