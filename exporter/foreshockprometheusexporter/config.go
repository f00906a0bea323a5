package foreshockprometheusexporter

import (
	"fmt"
	"net"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/confignet"
)

// Config is the exporter's settings. None is required.
type Config struct {
	// Server has the endpoint, TLS and authentication, as on any Collector server.
	Server confighttp.ServerConfig `mapstructure:",squash"`
	// ExpireAfter drops a series that stops without saying so, as when the
	// collector that sent it dies.
	ExpireAfter time.Duration `mapstructure:"expire_after"`
	Status      StatusConfig  `mapstructure:"status"`
}

// StatusConfig is the settings of the status page.
type StatusConfig struct {
	// Enabled turns on the status page.
	Enabled bool `mapstructure:"enabled"`
	// Endpoint serves the page apart from /metrics, with the same TLS and
	// authentication. Empty means beside it.
	Endpoint string `mapstructure:"endpoint"`
	// History is how far back its plots go. A longer one is coarser, and takes
	// no more memory.
	History time.Duration `mapstructure:"history"`
}

func defaultConfig() component.Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr = confignet.AddrConfig{Endpoint: "localhost:9464", Transport: confignet.TransportTypeTCP}
	return &Config{Server: server, ExpireAfter: 5 * time.Minute, Status: StatusConfig{Enabled: true, History: 3 * time.Hour}}
}

// Validate names a wrong setting and what is allowed.
func (c *Config) Validate() error {
	if _, _, err := net.SplitHostPort(c.Server.NetAddr.Endpoint); err != nil && c.Server.NetAddr.Transport != confignet.TransportTypeUnix {
		return fmt.Errorf("endpoint is %q; it must be host:port, such as localhost:9464", c.Server.NetAddr.Endpoint)
	}
	if c.ExpireAfter < time.Second {
		return fmt.Errorf("expire_after is %v; it must be a duration of at least 1s, such as 5m", c.ExpireAfter)
	}
	return nil
}

// Validate names a wrong setting and what is allowed.
func (c StatusConfig) Validate() error {
	if _, _, err := net.SplitHostPort(c.Endpoint); err != nil && c.Endpoint != "" {
		return fmt.Errorf("endpoint is %q; it must be host:port, such as localhost:9465, or empty to share the port of /metrics", c.Endpoint)
	}
	if c.History < time.Minute {
		return fmt.Errorf("history is %v; it must be a duration of at least 1m, such as 3h", c.History)
	}
	return nil
}
