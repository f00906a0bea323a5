package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric/pmetricotlp"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// launchGateway runs the shipped gateway config.
func launchGateway(b *testing.B, models string, args ...string) *running {
	return launch(b, append(args, "--config=../../otelcol-config/gateway.yaml",
		"--set=connectors.foreshock.models.directory="+models, "--set=service.telemetry.metrics.level=none")...)
}

// BenchmarkGateway sends 50,000 JVMs in 1,000 workloads to a gateway, and
// scrapes it once a step. It begins with no models and ends once everything that
// grows is full. Its clock runs three times as fast as the data's.
func BenchmarkGateway(b *testing.B) {
	const workloads, replicas, steps, speed = 1000, 50, 112, 3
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

// BenchmarkExport times a gRPC request for 1 and for 200 JVMs that are being
// scored, from its sending to its answer.
func BenchmarkExport(b *testing.B) {
	eachSize(b, 1, 200, func(b *testing.B, jvms int) {
		r, now := launchGateway(b, storeModels(b, 1), "--set=connectors.foreshock.learning.frozen=true"), epoch
		fleet := fakejvm.NewFleet(1, jvms, now)
		for b.Loop() {
			b.StopTimer()
			now = now.Add(step)
			request := pmetricotlp.NewExportRequestFromMetrics(fleet.Read(now))
			b.StartTimer()
			_, err := r.otlp.Export(b.Context(), request)
			require.NoError(b, err)
		}
	})
}

// BenchmarkStart times a gateway with 1 and with 1,000 stored models, each with
// its full training set, from its launch until /metrics shows them all in use.
func BenchmarkStart(b *testing.B) {
	eachSize(b, 1, 1000, func(b *testing.B, workloads int) {
		models, fleet := storeModels(b, workloads), fakejvm.NewFleet(workloads, 1, epoch)
		for b.Loop() {
			r := launchGateway(b, models, "--set=connectors.foreshock.emit_interval=50ms", "--set=connectors.foreshock.expire_after=1m")
			r.send(fleet, epoch.Add(step))
			require.Eventually(b, func() bool {
				page, err := scrape.Get(b.Context(), r.metrics)
				ready := slices.DeleteFunc(page.Select("foreshock_learning_progress_ratio"), func(s scrape.Series) bool { return s.Value < 1 })
				return err == nil && len(ready) == workloads
			}, time.Minute, 50*time.Millisecond)
			b.StopTimer()
			r.stop()
			b.StartTimer()
		}
	})
}

// storeModels trains one workload, and stores what that gives for so many.
func storeModels(b *testing.B, workloads int) (models string) {
	models = b.TempDir()
	command(b, "train", "--models", models, recording(b, filepath.Join(b.TempDir(), "fleet.jsonl.gz"), fakejvm.NewFleet(1, 20, epoch), time.Hour, 0))
	store, key := modelstore.New(modelstore.Directory(models)), topology.Group{Workload: topology.Workload{Name: "service-0"}, Kind: topology.JVM}
	model, err := store.LoadModel(b.Context(), key)
	require.NoError(b, err)
	set, err := store.LoadTrainingSet(b.Context(), key)
	require.NoError(b, err)
	for _, j := range fakejvm.NewFleet(workloads, 1, epoch) {
		model.Group.Workload.Name, set.Group.Workload.Name = j.Workload, j.Workload
		require.NoError(b, store.SaveModel(b.Context(), model))
		require.NoError(b, store.SaveTrainingSet(b.Context(), set))
	}
	return models
}

// storeDemand gives each workload the two weeks of demand that it keeps at most, and a regressor.
func storeDemand(b *testing.B, models string, fleet fakejvm.Fleet) {
	const minutes = 14 * 24 * 60
	settings := replicas.DefaultSettings()
	var advisor replicas.Advisor
	state := advisor.State(&settings)
	state.Measured, state.Demand = epoch, replicas.Minutes{End: epoch.Unix() / 60}
	for minute := range minutes {
		state.Demand.Values = append(state.Demand.Values, float32(math.Sqrt(demand(minute))))
	}
	advisor.Restore(&settings, state, epoch)
	var err error
	state.Model, err = advisor.BeginTraining(&settings).Fit(b.Context())
	require.NoError(b, err)

	store, stored := modelstore.New(modelstore.Directory(models)), ""
	for _, j := range fleet {
		if j.Workload != stored {
			stored = j.Workload
			require.NoError(b, store.SaveDemand(b.Context(), &modelstore.Demand{Workload: topology.Workload{Name: stored}, State: state}))
		}
	}
}
