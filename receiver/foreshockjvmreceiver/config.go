package foreshockjvmreceiver

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/scraper/scraperhelper"
)

// minInterval is the resolution of the kernel's CPU accounting.
const minInterval = 10 * time.Millisecond

// Config holds the receiver's settings.
type Config struct {
	// Controller holds collection_interval, initial_delay and timeout.
	Controller scraperhelper.ControllerConfig `mapstructure:",squash"`
	// DiscoveryInterval is how often to look for new JVMs. It happens at a
	// reading, and so no more often than those.
	DiscoveryInterval time.Duration `mapstructure:"discovery_interval"`
	// Include lists the workloads to report, as patterns such as "shop-*".
	// Empty means all.
	Include []string `mapstructure:"include"`
	// Exclude lists workloads to leave out, even if they are included.
	Exclude []string `mapstructure:"exclude"`
	// RootPath is the directory under which the host's /proc and /sys are mounted.
	RootPath string `mapstructure:"root_path"`
}

func defaultConfig() component.Config {
	return &Config{
		Controller:        scraperhelper.ControllerConfig{CollectionInterval: time.Second},
		DiscoveryInterval: 2 * time.Second,
		RootPath:          "/",
	}
}

// Validate reports every setting that is wrong, and what is allowed.
func (c *Config) Validate() error {
	errs := []error{
		validateInterval("collection_interval", c.Controller.CollectionInterval),
		validateInterval("discovery_interval", c.DiscoveryInterval),
		validatePatterns("include", c.Include),
		validatePatterns("exclude", c.Exclude),
	}
	if !path.IsAbs(c.RootPath) {
		errs = append(errs, fmt.Errorf("root_path is %q: it must be an absolute path, such as / or /hostfs", c.RootPath))
	}
	return errors.Join(errs...)
}

func validateInterval(setting string, interval time.Duration) error {
	if interval < minInterval {
		return fmt.Errorf("%s is %s: it must be at least %s", setting, interval, minInterval)
	}
	return nil
}

func validatePatterns(setting string, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("%s has %q: each entry must be a workload's name, in which *, ? and [a-z] are wildcards", setting, pattern)
		}
	}
	return nil
}

func (c *Config) wants(workload string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, workload) // Validate has checked the pattern
		return matched
	}
	return (len(c.Include) == 0 || slices.ContainsFunc(c.Include, matches)) && !slices.ContainsFunc(c.Exclude, matches)
}
