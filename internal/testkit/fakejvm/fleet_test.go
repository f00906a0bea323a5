package fakejvm_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
)

func TestAFleetReportsTheKnobsThatATestHasTurned(t *testing.T) {
	now := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	fleet, x := fakejvm.NewFleet(1, 1, now), features.NewExtractor(config.Input{})
	fleet[0].OpenFiles = 3000
	for range 20 {
		now = now.Add(15 * time.Second)
		samples := x.Add(fleet.Read(now), now).Samples
		require.Len(t, samples, 1)
		require.InDelta(t, 3005, samples[0].Values[sample.OpenFiles], 5)
	}
}
