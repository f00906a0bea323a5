package foreshockconnector

import (
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/foreshock/foreshock/config"
)

// Config is the connector's settings. None is required.
type Config struct {
	Pipeline config.Pipeline `mapstructure:",squash"`
	Input    config.Input    `mapstructure:"input"`
	Models   ModelsConfig    `mapstructure:"models"`
	// EmitInterval is the time between two rounds of results. A round is sent in
	// batches of about 5,000 points.
	EmitInterval time.Duration `mapstructure:"emit_interval"`
}

// ModelsConfig says where models are kept.
type ModelsConfig struct {
	// Directory holds the model files, unless Storage is set. Empty means
	// ~/.local/state/foreshock/models, or models-NAME there for the connector foreshock/NAME.
	Directory string `mapstructure:"directory"`
	// Storage names a storage extension to keep them in instead.
	Storage *component.ID `mapstructure:"storage"`
}

func defaultConfig() component.Config {
	return &Config{
		Pipeline:     config.DefaultPipeline(),
		EmitInterval: 5 * time.Second,
	}
}

// Validate checks what no nested Validate does.
func (c *Config) Validate() error {
	const shortest = 10 * time.Millisecond
	if c.EmitInterval < shortest {
		return fmt.Errorf("emit_interval is %v; it must be a duration of at least %v, such as 5s", c.EmitInterval, shortest)
	}
	return nil
}
