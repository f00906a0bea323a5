package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/topology"
)

func TestAWrongSettingIsNamed(t *testing.T) {
	for want, cfg := range map[string]config.Input{
		"max_workloads is -1":         {MaxWorkloads: -1},
		"empty pattern":               {Exclude: []string{""}},
		"needs both match and name":   {Groups: []config.Grouping{{Match: "a"}}},
		`kind is "pod"`:               {Series: []config.CustomSeries{{Metric: "a", Kind: "pod"}}},
		"with any labels under where": {Series: []config.CustomSeries{{Metric: `a{b="c"}`}}},
		"own results":                 {Series: []config.CustomSeries{{Metric: "foreshock_anomaly_score"}}},
		"scale is -1":                 {Series: []config.CustomSeries{{Metric: "threads", Kind: topology.JVM, Scale: -1}}},
		`feature "a" twice`:           {Series: []config.CustomSeries{{Metric: "a"}, {Metric: "b", Feature: "a"}}},
	} {
		assert.ErrorContains(t, confmap.Validate(cfg), want)
	}
}
