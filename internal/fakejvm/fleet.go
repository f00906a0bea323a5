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
		j.wander()
		j.Read(md, at)
	}
	return md
}

// wander moves the stocks a little, as a real JVM's do. Flat ones cost less to follow.
func (j *JVM) wander() {
	j.Threads, j.OpenFiles = 40+3*j.rng.Float64(), 120+10*j.rng.Float64()
	j.Metaspace, j.Direct, j.Native = (80+j.rng.Float64()/10)*MiB, (10+j.rng.Float64())*MiB, (100+j.rng.Float64())*MiB
}
