package foreshockjvmreceiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
)

func load(t *testing.T, settings map[string]any) *foreshockjvmreceiver.Config {
	config := foreshockjvmreceiver.NewFactory().CreateDefaultConfig()
	require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(config))
	return config.(*foreshockjvmreceiver.Config)
}

func TestDefaults(t *testing.T) {
	config := load(t, nil)
	assert.Equal(t, "foreshock_jvm", foreshockjvmreceiver.NewFactory().Type().String())
	assert.Equal(t, time.Second, config.Controller.CollectionInterval)
	assert.NoError(t, config.Validate())
	assert.NoError(t, componenttest.CheckConfigStruct(config))
}

func TestWrongSettingsAreNamed(t *testing.T) {
	for _, test := range []struct {
		setting string
		value   any
		want    string
	}{
		{"collection_interval", "1ms", "collection_interval is 1ms: it must be at least 10ms"},
		{"discovery_interval", "-1s", "discovery_interval is -1s: it must be at least 10ms"},
		{"include", []any{"shop-["}, `include has "shop-[": each entry must be a workload's name`},
		{"exclude", []any{"shop", ""}, `exclude has "": each entry must be a workload's name`},
		{"root_path", "hostfs", `root_path is "hostfs": it must be an absolute path`},
	} {
		assert.ErrorContains(t, load(t, map[string]any{test.setting: test.value}).Validate(), test.want)
	}
}

func create(t *testing.T, config *foreshockjvmreceiver.Config) receiver.Metrics {
	factory := foreshockjvmreceiver.NewFactory()
	r, err := factory.CreateMetrics(t.Context(), receivertest.NewNopSettings(factory.Type()), config, consumertest.NewNop())
	require.NoError(t, err)
	return r
}

func TestLifecycle(t *testing.T) {
	m := newMachine(t)
	m.run(proc{pid: 100})
	assert.NoError(t, create(t, m.config()).Shutdown(t.Context()), "without a start")
	for range 2 {
		r := create(t, m.config())
		assert.NoError(t, r.Start(t.Context(), componenttest.NewNopHost()))
		assert.NoError(t, r.Shutdown(t.Context()))
		assert.NoError(t, r.Shutdown(t.Context()), "a second time")
	}
}

func TestStartNeedsProcUnderRootPath(t *testing.T) {
	r := create(t, load(t, map[string]any{"root_path": t.TempDir()}))
	assert.ErrorContains(t, r.Start(t.Context(), componenttest.NewNopHost()), "it must be a directory with the host's proc in it")
	assert.NoError(t, r.Shutdown(t.Context()))
}
