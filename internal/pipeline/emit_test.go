package pipeline_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/task"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/topology"
)

func TestALargeFleetsResultsFitAnOTLPReceiver(t *testing.T) {
	const entities, receiverLimit = 30_000, 4 << 20
	p, now := pipeline.New(config.DefaultPipeline(), nil), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	var batch sample.Batch
	for i := range entities {
		workload := topology.Workload{Namespace: "production", Name: fmt.Sprint("checkout-service-", i/50)}
		id := topology.Entity{Group: topology.Group{Workload: workload, Kind: topology.JVM}, Name: fmt.Sprint(workload.Name, "-7d9c6b5f4-", i)}
		batch.Samples = append(batch.Samples, sample.Sample{Entity: id, Node: "ip-10-0-0-1.internal", Time: now, Values: sample.NoValues()})
	}
	p.Observe(batch, now, nil)

	var builder series.Builder
	for _, ended := range []bool{false, true} {
		states := map[string]int{}
		for md := range builder.Build(p.Snapshot(now)) {
			require.Less(t, new(pmetric.ProtoMarshaler).MetricsSize(md), receiverLimit)
			eachNumber(md, func(metric string, point pmetric.NumberDataPoint) {
				require.Equal(t, ended, point.Flags().NoRecordedValue())
				if name, ok := point.Attributes().Get(series.EntityKey); ok && metric == series.Catalog[series.EntityState].Name {
					states[name.Str()]++
					require.Equal(t, 1, states[name.Str()])
				}
			})
		}
		require.Len(t, states, entities)
		now = now.Add(time.Hour)
	}
	require.Zero(t, joined(builder.Build(p.Snapshot(now))).DataPointCount(), "a series ends once")
}

// BenchmarkEmit builds the results of 10 and of 1,000 JVMs that are being scored.
func BenchmarkEmit(b *testing.B) {
	b.Run("small", func(b *testing.B) { benchmarkEmit(b, 1, 10) })
	b.Run("large", func(b *testing.B) { benchmarkEmit(b, 50, 20) })
}

func benchmarkEmit(b *testing.B, workloads, replicas int) {
	p, x, now := pipeline.New(config.DefaultPipeline(), nil), features.NewExtractor(config.Input{}), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	fleet := fakejvm.NewFleet(workloads, replicas, now)
	for range 80 {
		now = now.Add(15 * time.Second)
		_, err := p.Replay(b.Context(), x.Add(fleet.Read(now), now), nil, func(t *task.Task) error { return t.Err })
		require.NoError(b, err)
	}
	var builder series.Builder
	for b.Loop() {
		require.Greater(b, joined(builder.Build(p.Snapshot(now))).DataPointCount(), 5*len(fleet))
	}
}
