package promql_test

import (
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/input/promql"
)

func TestAFrequentProbeDoesNotSetThePace(t *testing.T) {
	every := func(name model.LabelValue, step model.Time) *model.SampleStream {
		return &model.SampleStream{Metric: model.Metric{model.MetricNameLabel: name}, Values: []model.SamplePair{{Timestamp: step}, {Timestamp: 2 * step}, {Timestamp: 3 * step}}}
	}
	assert.Equal(t, 30*time.Second, promql.NewPage(model.Matrix{every("up", 1000), every("jvm_threads_current", 30_000)}).Step)
}
