package distribution

import (
	"context"

	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
)

// positionBesideModels is a confmap.Converter that has each foreshock_promql
// receiver keep its position in the connector's model directory. The position
// is worth nothing without the models, and so is kept and lost with them.
type positionBesideModels struct{}

// Convert passes over a faulty config, which the Collector explains better.
func (positionBesideModels) Convert(_ context.Context, config *confmap.Conf) error {
	directory, ok := modelDirectory(config)
	for _, id := range idsOf(sub(config, "receivers"), "foreshock_promql") {
		if ok && !sub(config, "receivers::"+id).IsSet("directory") {
			if err := config.Merge(confmap.NewFromStringMap(section{"receivers": section{id: section{"directory": directory}}})); err != nil {
				return err
			}
		}
	}
	return nil
}

// modelDirectory is false unless there is exactly one connector, which keeps its models in a directory.
func modelDirectory(config *confmap.Conf) (string, bool) {
	ids := idsOf(sub(config, "connectors"), "foreshock")
	if len(ids) != 1 {
		return "", false
	}
	models := foreshockconnector.NewFactory().CreateDefaultConfig().(*foreshockconnector.Config).Models
	err := sub(config, "connectors::"+ids[0]+"::models").Unmarshal(&models)
	return models.Directory, err == nil && models.Storage == nil
}

// sub returns a section of a config, which is empty if there is no such section.
func sub(config *confmap.Conf, key string) *confmap.Conf {
	if found, err := config.Sub(key); err == nil {
		return found
	}
	return confmap.New()
}
