// Package distribution is the small Collector distribution inside the foreshock
// binary, and the config that it runs when given none.
package distribution

import (
	"context"
	"errors"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/basicauthextension"
	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/bearertokenauthextension"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
	"go.opentelemetry.io/collector/exporter/debugexporter"
	"go.opentelemetry.io/collector/exporter/otlpexporter"
	"go.opentelemetry.io/collector/exporter/otlphttpexporter"
	"go.opentelemetry.io/collector/otelcol"
	"go.opentelemetry.io/collector/processor/batchprocessor"
	"go.opentelemetry.io/collector/processor/memorylimiterprocessor"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/service/telemetry/otelconftelemetry"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter"
	"github.com/foreshock/foreshock/processor/foreshockrouteprocessor"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
	"github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver"
)

// Settings returns the distribution. Unless a --config flag names other
// sources, it runs what config returns, which is not called before then.
func Settings(version string, config func() (map[string]any, error)) otelcol.CollectorSettings {
	return otelcol.CollectorSettings{
		BuildInfo: component.BuildInfo{Command: "foreshock", Description: "Foreshock", Version: version},
		Factories: factories,
		ConfigProviderSettings: otelcol.ConfigProviderSettings{ResolverSettings: confmap.ResolverSettings{
			URIs:          []string{BuiltIn},
			DefaultScheme: "env",
			ProviderFactories: []confmap.ProviderFactory{
				fileprovider.NewFactory(), envprovider.NewFactory(), yamlprovider.NewFactory(),
				confmap.NewProviderFactory(func(confmap.ProviderSettings) confmap.Provider { return builtIn(config) }),
			},
			ConverterFactories: []confmap.ConverterFactory{
				confmap.NewConverterFactory(func(confmap.ConverterSettings) confmap.Converter { return positionBesideModels{} }),
			},
		}},
	}
}

func factories() (otelcol.Factories, error) {
	f := otelcol.Factories{Telemetry: otelconftelemetry.NewFactory()}
	var errs [5]error
	f.Receivers, errs[0] = otelcol.MakeFactoryMap(foreshockjvmreceiver.NewFactory(), foreshockpromqlreceiver.NewFactory(), otlpreceiver.NewFactory())
	f.Processors, errs[1] = otelcol.MakeFactoryMap(batchprocessor.NewFactory(), memorylimiterprocessor.NewFactory(), foreshockrouteprocessor.NewFactory())
	f.Connectors, errs[2] = otelcol.MakeFactoryMap(foreshockconnector.NewFactory())
	f.Exporters, errs[3] = otelcol.MakeFactoryMap(
		foreshockprometheusexporter.NewFactory(), otlpexporter.NewFactory(), otlphttpexporter.NewFactory(), debugexporter.NewFactory())
	f.Extensions, errs[4] = otelcol.MakeFactoryMap(basicauthextension.NewFactory(), bearertokenauthextension.NewFactory())
	return f, errors.Join(errs[:]...)
}

const builtInScheme = "builtin"

// BuiltIn is the --config value that stands for the built-in config.
const BuiltIn = builtInScheme + ":"

// builtIn is a confmap.Provider for a config made in code.
type builtIn func() (map[string]any, error)

func (b builtIn) Retrieve(context.Context, string, confmap.WatcherFunc) (*confmap.Retrieved, error) {
	config, err := b()
	if err != nil {
		return nil, err
	}
	return confmap.NewRetrieved(config)
}

func (builtIn) Scheme() string                 { return builtInScheme }
func (builtIn) Shutdown(context.Context) error { return nil }
