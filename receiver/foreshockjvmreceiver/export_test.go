package foreshockjvmreceiver

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/scraper"
)

// StartScraper lets a benchmark take readings without waiting for the controller's ticks.
func StartScraper(t testing.TB, config *Config) scraper.Metrics {
	s, err := newScraper(config, componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	require.NoError(t, s.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { require.NoError(t, s.Shutdown(t.Context())) })
	return s
}
