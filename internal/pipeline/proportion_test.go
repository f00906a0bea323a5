//go:build unix

package pipeline_test

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/testkit/soak"
)

func cpuSeconds(t *testing.T) float64 {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// Not parallel, since it weighs the heap. Only the long form judges time.
func TestTenTimesTheInputCostsTenTimesAsMuch(t *testing.T) {
	cost := func(workloads, replicas int) (seconds, bytes float64) {
		before := liveHeap()
		p := newConnector(t, config.Input{}, nil)
		fleet := fakejvm.NewFleet(workloads, replicas, p.now)
		for range soak.Choose(20, 120) {
			p.now = p.now.Add(15 * time.Second)
			md, began := fleet.Read(p.now), cpuSeconds(t)
			p.consume(md)
			seconds += cpuSeconds(t) - began
		}
		require.Len(t, p.values("entity"), len(fleet))
		p.served, fleet = nil, nil
		defer runtime.KeepAlive(p)
		return seconds, liveHeap() - before
	}
	workloads, replicas := soak.Choose(4, 50), soak.Choose(5, 20)
	usualSeconds, usualBytes := cost(workloads, replicas)
	t.Logf("%d workloads of %d JVMs: %.2f CPU seconds, %.1f MiB", workloads, replicas, usualSeconds, usualBytes/mib)
	for _, size := range [][2]int{{10 * workloads, replicas}, {workloads, 10 * replicas}} {
		seconds, bytes := cost(size[0], size[1])
		t.Logf("%d workloads of %d JVMs: %.1f times the CPU, %.1f times the memory", size[0], size[1], seconds/usualSeconds, bytes/usualBytes)
		assert.Less(t, bytes/usualBytes, 12.0)
		if soak.Choose(false, true) {
			assert.Less(t, seconds/usualSeconds, 15.0)
		}
	}
}
