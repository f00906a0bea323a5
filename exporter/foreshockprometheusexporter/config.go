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
}

func defaultConfig() component.Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr = confignet.AddrConfig{Endpoint: "localhost:9464", Transport: confignet.TransportTypeTCP}
	return &Config{Server: server, ExpireAfter: 5 * time.Minute}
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
