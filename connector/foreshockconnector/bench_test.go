package foreshockconnector_test

import (
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

// BenchmarkBatch compares scoring a batch of 1,000 JVMs, of 40 points each,
// with decoding it, which the Collector has to do anyway.
func BenchmarkBatch(b *testing.B) {
	now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	fleet := fakejvm.NewFleet(50, 20, now)
	next := func() pmetric.Metrics {
		now = now.Add(15 * time.Second)
		return fleet.Read(now)
	}
	require.Equal(b, 40_000, next().DataPointCount())

	b.Run("decode", func(b *testing.B) {
		encoded, err := new(pmetric.ProtoMarshaler).MarshalMetrics(next())
		require.NoError(b, err)
		for b.Loop() {
			_, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(encoded)
			require.NoError(b, err)
		}
	})

	b.Run("score", func(b *testing.B) {
		// The first connector trains. The second scores with its models and goes on
		// learning, with its training and emitting, which run on timers, put off.
		models := b.TempDir()
		start := func(cpuBudget float64) connector.Metrics {
			config, err := configure(settings{"models": settings{"directory": models}, "emit_interval": "1h", "learning": settings{"cpu_budget": cpuBudget}})
			require.NoError(b, err)
			factory := foreshockconnector.NewFactory()
			c, err := factory.CreateMetricsToMetrics(b.Context(), connectortest.NewNopSettings(factory.Type()), config, consumertest.NewNop())
			require.NoError(b, err)
			require.NoError(b, c.Start(b.Context(), componenttest.NewNopHost()))
			for range 60 {
				require.NoError(b, c.ConsumeMetrics(b.Context(), next()))
			}
			return c
		}
		c := start(1)
		require.Eventually(b, func() bool {
			files, _ := filepath.Glob(filepath.Join(models, "*.model.msgpack"))
			return len(files) == 50
		}, time.Minute, 10*time.Millisecond)
		require.NoError(b, c.Shutdown(b.Context()))

		c = start(0.001)
		// Collecting the decoder's garbage is part of the other figure.
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		b.ReportAllocs()
		for b.Loop() {
			b.StopTimer()
			encoded, err := new(pmetric.ProtoMarshaler).MarshalMetrics(next())
			require.NoError(b, err)
			runtime.GC()
			md, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(encoded)
			require.NoError(b, err)
			b.StartTimer()
			require.NoError(b, c.ConsumeMetrics(b.Context(), md))
		}
		require.NoError(b, c.Shutdown(b.Context()))
	})
}
