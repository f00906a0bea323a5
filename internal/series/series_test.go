package series_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/verdict"
)

func TestTheUrgentSeriesExistsOnlyWhileAWarningIsUrgent(t *testing.T) {
	var builder series.Builder
	// urgent returns each cause's value, which is zero in a series' last point.
	urgent := func(r result.Entity) map[string]float64 {
		values := map[string]float64{}
		for md := range builder.Build(result.Snapshot{Entities: []*result.Entity{&r}}) {
			for _, m := range md.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
				if m.Name() != "foreshock.warning.urgent" {
					continue
				}
				for _, point := range m.Gauge().DataPoints().All() {
					cause, _ := point.Attributes().Get("cause")
					values[cause.Str()] = point.DoubleValue()
					assert.Equal(t, point.DoubleValue() == 0, point.Flags().NoRecordedValue())
				}
			}
		}
		return values
	}
	assert.Empty(t, urgent(result.Entity{Warning: verdict.Errors}))
	assert.Equal(t, map[string]float64{"errors": 1}, urgent(result.Entity{Warning: verdict.Errors, Urgent: true}))
	assert.Equal(t, map[string]float64{"errors": 0, "stalled": 1}, urgent(result.Entity{Warning: verdict.Stalled, Urgent: true}))
	assert.Equal(t, map[string]float64{"stalled": 0}, urgent(result.Entity{Warning: verdict.Stalled}))
	assert.Empty(t, urgent(result.Entity{Warning: verdict.Stalled}))
}
