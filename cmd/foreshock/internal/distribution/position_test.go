package distribution

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
)

func TestThePositionIsKeptBesideTheModels(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", "state")
	const receiver = "receivers: {foreshock_promql/eu: {endpoint: x}}\n"
	for config, want := range map[string]any{
		receiver + "connectors: {foreshock: }":                                           filepath.Join("state", "models"),
		receiver + "connectors: {foreshock/a: {models: {directory: /m}}}":                "/m",
		receiver + "connectors: {foreshock: {models: {storage: file_storage}}}":          nil,
		receiver + "connectors: {foreshock/a: , foreshock/b: }":                          nil,
		receiver + "exporters: {otlp_grpc: }":                                            nil,
		"{receivers: {foreshock_promql/eu: {directory: ''}}, connectors: {foreshock: }}": "",
	} {
		settings := Settings("", nil).ConfigProviderSettings.ResolverSettings
		settings.URIs = []string{"yaml:" + config}
		resolver, err := confmap.NewResolver(settings)
		require.NoError(t, err)
		resolved, err := resolver.Resolve(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, resolved.Get("receivers::foreshock_promql/eu::directory"), config)
	}
}
