package foreshockconnector_test

import (
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/internal/fakejvm"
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
		// The first connector learns, and the second scores with its models and no training beside it.
		models := settings{"directory": b.TempDir()}
		for _, frozen := range []bool{false, true} {
			config, err := configure(settings{"models": models, "emit_interval": "1h", "learning": settings{"frozen": frozen, "cpu_budget": 1}})
			require.NoError(b, err)
			factory := foreshockconnector.NewFactory()
			c, err := factory.CreateMetricsToMetrics(b.Context(), connectortest.NewNopSettings(factory.Type()), config, consumertest.NewNop())
			require.NoError(b, err)
			require.NoError(b, c.Start(b.Context(), componenttest.NewNopHost()))
			for range 60 {
				require.NoError(b, c.ConsumeMetrics(b.Context(), next()))
			}
			require.Eventually(b, func() bool {
				files, _ := filepath.Glob(filepath.Join(models["directory"].(string), "*.model.msgpack"))
				return len(files) == 50
			}, time.Minute, 10*time.Millisecond)
			for frozen && b.Loop() {
				b.StopTimer()
				// The batch arrives freshly decoded, without the garbage of making it.
				encoded, err := new(pmetric.ProtoMarshaler).MarshalMetrics(next())
				require.NoError(b, err)
				runtime.GC()
				md, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(encoded)
				require.NoError(b, err)
				b.StartTimer()
				require.NoError(b, c.ConsumeMetrics(b.Context(), md))
			}
			require.NoError(b, c.Shutdown(b.Context()))
		}
	})
}
