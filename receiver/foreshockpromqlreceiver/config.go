package foreshockpromqlreceiver

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"

	"github.com/foreshock/foreshock/internal/input/promql"
)

// Config is the receiver's settings. Only the endpoint is required.
type Config struct {
	Client confighttp.ClientConfig `mapstructure:",squash"`
	// HTTPConfigFile is a file in Prometheus' http_config format, to use in
	// place of Client's headers, auth and tls.
	HTTPConfigFile string `mapstructure:"http_config_file"`
	// Labels narrows every query, as in `cluster="eu"`.
	Labels string `mapstructure:"labels"`
	// CustomMetrics names the user's own series, which Foreshock cannot know.
	CustomMetrics []string `mapstructure:"extra_metrics"`
	// History is how far back to start, as far as MaxHistorySamples allows.
	History           time.Duration `mapstructure:"history"`
	MaxHistorySamples int           `mapstructure:"max_history_samples"`
	// Interval is the time between two polls. Series that are scraped much more
	// often than this shorten it.
	Interval time.Duration `mapstructure:"interval"`
	// Directory keeps how far the server has been read, so that a restart resumes
	// there. Give the connector's model directory, as the foreshock binary does by itself.
	Directory string `mapstructure:"directory"`
	// Storage names a storage extension to keep that in instead.
	Storage *component.ID `mapstructure:"storage"`
}

func defaultConfig() component.Config {
	return &Config{Client: confighttp.NewDefaultClientConfig(), History: 24 * time.Hour, MaxHistorySamples: 100_000_000, Interval: 15 * time.Second}
}

// Validate names each wrong setting and what is allowed.
func (c *Config) Validate() error {
	errs := []error{promql.CheckLabels(c.Labels)}
	if err := promql.CheckAddress(c.Client.Endpoint); err != nil {
		errs = append(errs, fmt.Errorf("endpoint: %w", err))
	}
	if c.History != 0 && c.History < time.Second {
		errs = append(errs, fmt.Errorf("history is %v; it must be a duration such as 24h, or 0 for none", c.History))
	}
	if c.MaxHistorySamples < 1 {
		errs = append(errs, fmt.Errorf("max_history_samples is %d; it must be positive", c.MaxHistorySamples))
	}
	if c.Interval < shortestInterval {
		errs = append(errs, fmt.Errorf("interval is %v; it must be a duration of at least %v, such as 15s", c.Interval, shortestInterval))
	}
	if c.HTTPConfigFile != "" && (c.Client.Auth.HasValue() || len(c.Client.Headers) > 0) {
		errs = append(errs, errors.New("http_config_file replaces auth and headers; set one or the others"))
	}
	return errors.Join(errs...)
}
