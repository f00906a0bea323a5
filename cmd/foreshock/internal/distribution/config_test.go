package distribution_test

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/otelcol"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/distribution"
)

func TestABusyPortIsReportedAndSkipped(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()

	for _, alsoBusy := range []bool{false, true} {
		plan := distribution.DefaultPlan()
		plan.OTLPGRPC, plan.OTLPHTTP, plan.Telemetry = busy.Addr().String(), "127.0.0.1:0", "127.0.0.1:0"
		if alsoBusy {
			plan.OTLPHTTP, plan.Telemetry = plan.OTLPGRPC, plan.OTLPGRPC
		}
		var log strings.Builder
		plan.SkipBusyPorts(&log)
		assert.Contains(t, log.String(), "Going on without OTLP over gRPC on "+busy.Addr().String())
		assert.Empty(t, plan.OTLPGRPC)
		assert.Equal(t, alsoBusy, plan.OTLPHTTP == "")

		collector, err := otelcol.NewCollector(distribution.Settings("test", plan.Config))
		require.NoError(t, err)
		assert.NoError(t, collector.DryRun(t.Context()))
	}
}
