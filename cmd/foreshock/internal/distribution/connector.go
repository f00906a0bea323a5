package distribution

import (
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
)

// ReadConnectorConfig applies to dst the settings of the one foreshock
// connector in a Collector config. The rest of the config is not looked at, so
// it may be meant for another distribution.
func ReadConnectorConfig(ctx context.Context, uri string, dst *foreshockconnector.Config) error {
	settings := Settings("", nil).ConfigProviderSettings.ResolverSettings
	settings.URIs = []string{uri}
	resolver, err := confmap.NewResolver(settings)
	if err != nil {
		return err
	}
	config, err := resolver.Resolve(ctx)
	if err != nil {
		return err
	}
	connectors, err := config.Sub("connectors")
	if err != nil {
		return err
	}

	ours := idsOf(connectors, "foreshock")
	if len(ours) != 1 {
		return fmt.Errorf("%s has %d foreshock connectors; it must have exactly one", uri, len(ours))
	}
	section, err := connectors.Sub(ours[0])
	if err != nil {
		return err
	}
	return section.Unmarshal(dst)
}

// idsOf returns the components of one type in a section of a config.
func idsOf(components *confmap.Conf, wanted string) (ids []string) {
	for id := range components.ToStringMap() {
		if kind, _, _ := strings.Cut(id, "/"); kind == wanted {
			ids = append(ids, id)
		}
	}
	return ids
}
