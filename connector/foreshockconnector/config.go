package foreshockconnector

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"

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
	// Directory holds the model files, unless Storage is set. By default, the
	// connector foreshock/NAME uses connector-NAME in there.
	Directory string `mapstructure:"directory"`
	// Storage names a storage extension to keep them in instead.
	Storage *component.ID `mapstructure:"storage"`

	directoryIsSet bool
}

// Unmarshal notes whether the user wrote a directory, which is then used as it is written.
func (c *ModelsConfig) Unmarshal(conf *confmap.Conf) error {
	c.directoryIsSet = conf.IsSet("directory")
	return conf.Unmarshal(c)
}

func defaultConfig() component.Config {
	return &Config{
		Pipeline:     config.DefaultPipeline(),
		Models:       ModelsConfig{Directory: defaultDirectory()},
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

// Validate refuses to run with nowhere to keep models.
func (c ModelsConfig) Validate() error {
	if c.Directory == "" && c.Storage == nil {
		return errors.New("directory is empty; it must be a path, unless storage names a storage extension")
	}
	return nil
}
