package foreshockconnector

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/features"
)

// Config is the connector's settings. None is required.
type Config struct {
	Engine engine.Settings `mapstructure:",squash"`
	Input  features.Config `mapstructure:"input"`
	Models ModelsConfig    `mapstructure:"models"`
	// EmitInterval is the time between two rounds of results. A round is sent in
	// batches of about 5,000 points.
	EmitInterval time.Duration `mapstructure:"emit_interval"`
}

// ModelsConfig says where models are kept.
type ModelsConfig struct {
	// Directory holds the model files, unless Storage is set.
	Directory string `mapstructure:"directory"`
	// Storage names a storage extension to keep them in instead.
	Storage *component.ID `mapstructure:"storage"`
}

func defaultConfig() component.Config {
	return &Config{
		Engine:       engine.DefaultSettings(),
		Models:       ModelsConfig{Directory: defaultDirectory()},
		EmitInterval: 5 * time.Second,
	}
}

// defaultDirectory follows systemd and then the XDG base directories. With no
// home it is relative to the working directory.
func defaultDirectory() string {
	if state := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(state) > 0 {
		return filepath.Join(state[0], "models")
	}
	state := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); state == "" && err == nil {
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "foreshock", "models")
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
