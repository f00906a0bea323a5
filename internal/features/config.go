package features

import "fmt"

const defaultMaxSources = 500_000

// Config is the user's settings. The zero value is the default.
type Config struct {
	// MaxSources bounds memory. A source is one producer's view of one entity:
	// a JVM, its container's usage and its container's limits are three. At the
	// bound, silent sources give way to new ones. Zero means 500,000.
	MaxSources int `mapstructure:"max_sources"`
}

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	if c.MaxSources < 0 {
		return fmt.Errorf("max_sources is %d; it must be positive, or 0 for the default of %d", c.MaxSources, defaultMaxSources)
	}
	return nil
}
