package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/fakejvm"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
)

// launchGateway runs the shipped gateway config.
func launchGateway(b *testing.B, models string, args ...string) *running {
	return launch(b, append(args, "--config=../otelcol-config/gateway.yaml",
		"--set=connectors.foreshock.models.directory="+models, "--set=service.telemetry.metrics.level=none")...)
}

// BenchmarkGateway sends 50,000 JVMs in 1,000 workloads to a gateway, and
// scrapes it once a step. It begins with no models and ends once everything that
// grows is full. Its clock runs three times as fast as the data's.
func BenchmarkGateway(b *testing.B) {
	const workloads, replicas, steps, step, speed = 1000, 50, 112, 15 * time.Second, 3
	models, now := b.TempDir(), epoch
	fleet := fakejvm.NewFleet(workloads, replicas, now)
	storeDemand(b, models, fleet)
	r := launchGateway(b, models, fmt.Sprint("--set=connectors.foreshock.emit_interval=", 5*time.Second/speed),
		fmt.Sprint("--set=connectors.foreshock.learning.cpu_budget=", 0.25*speed))
	pace := time.NewTicker(step / speed)
	defer pace.Stop()
	for range steps {
		now = now.Add(step)
		r.send(fleet, now)
		r.scrape()
		<-pace.C
	}
	b.ReportMetric(r.cpuSeconds()/(steps*step.Seconds()), "cores")
	b.ReportMetric(r.peakMiB(), "MiB")
	require.Equal(b, workloads*replicas, r.count("foreshock_anomaly_score"))
	require.Equal(b, workloads, r.count("foreshock_replicas_recommended"))
}

// storeDemand gives each workload the two weeks of demand that it keeps at most, and a regressor.
func storeDemand(b *testing.B, models string, fleet fakejvm.Fleet) {
	const minutes = 14 * 24 * 60
	settings := replicas.DefaultSettings()
	var advisor replicas.Advisor
	state := advisor.State(&settings)
	state.Measured, state.History = epoch, replicas.History{End: epoch.Unix() / 60}
	for minute := range minutes {
		state.History.Values = append(state.History.Values, float32(math.Sqrt(demand(minute))))
	}
	advisor.Restore(&settings, state, epoch)
	var err error
	state.Model, err = advisor.Lesson(&settings).Fit(b.Context())
	require.NoError(b, err)

	store, stored := modelstore.New(modelstore.Directory(models)), ""
	for _, j := range fleet {
		if j.Workload != stored {
			stored = j.Workload
			require.NoError(b, store.SaveDemand(b.Context(), &modelstore.Demand{Key: modelstore.Key{Kind: "replicas", Workload: stored}, State: state}))
		}
	}
}

// demand is a made-up workload's cores: a daily wave with noise.
func demand(minute int) float64 {
	noise := rand.New(rand.NewPCG(uint64(minute), 0)).NormFloat64()
	return (15 + 5*math.Sin(2*math.Pi*float64(minute)/(24*60))) * (1 + noise/20)
}
