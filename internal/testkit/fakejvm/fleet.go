package fakejvm

import (
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"
)

// Fleet is many healthy JVMs, for tests of scale.
type Fleet []*JVM

// NewFleet returns so many workloads of so many replicas, each of which sends
// 40 points, as the OpenTelemetry Java agent does.
func NewFleet(workloads, replicas int, started time.Time) (fleet Fleet) {
	for w := range workloads {
		for r := range replicas {
			j := New(fmt.Sprint("service-", w), fmt.Sprintf("service-%d-%d", w, r), started)
			j.Load, j.Verbose = float64(50+(w*7+r)%100), true
			fleet = append(fleet, j)
		}
	}
	return fleet
}

// Read returns one batch with every JVM's metrics.
func (f Fleet) Read(at time.Time) pmetric.Metrics {
	md := pmetric.NewMetrics()
	for _, j := range f {
		moved := j.wandered()
		moved.Read(md, at)
		j.now, j.counters = moved.now, moved.counters
	}
	return md
}

// wandered returns a copy whose stocks are a little off the knobs, as a real
// JVM's are. Flat ones cost less to follow.
func (j *JVM) wandered() JVM {
	moved := *j
	moved.Threads += 3 * j.rng.Float64()
	moved.OpenFiles += 10 * j.rng.Float64()
	moved.Metaspace += j.rng.Float64() / 10 * MiB
	moved.Direct += j.rng.Float64() * MiB
	moved.Native += j.rng.Float64() * MiB
	return moved
}
