# The full Collector: Foreshock with Prometheus scraping, remote write, host
# metrics and load balancing. `make otelcol` builds it.
#
# For a build of your own, copy the Foreshock entries, give them a
# released version, and leave out `replaces`.
dist:
  name: foreshock-otelcol
  description: OpenTelemetry Collector with Foreshock
  output_path: ./bin/otelcol

receivers:
  - gomod: github.com/foreshock/foreshock v0.0.0
    import: github.com/foreshock/foreshock/receiver/foreshockjvmreceiver
    name: foreshockjvmreceiver
  - gomod: github.com/foreshock/foreshock v0.0.0
    import: github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver
    name: foreshockpromqlreceiver
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/prometheusreceiver v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/hostmetricsreceiver v0.166.0

processors:
  - gomod: github.com/foreshock/foreshock v0.0.0
    import: github.com/foreshock/foreshock/processor/foreshockrouteprocessor
    name: foreshockrouteprocessor
  - gomod: go.opentelemetry.io/collector/processor/batchprocessor v0.166.0
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.166.0

connectors:
  - gomod: github.com/foreshock/foreshock v0.0.0
    import: github.com/foreshock/foreshock/connector/foreshockconnector
    name: foreshockconnector

exporters:
  - gomod: github.com/foreshock/foreshock v0.0.0
    import: github.com/foreshock/foreshock/exporter/foreshockprometheusexporter
    name: foreshockprometheusexporter
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.166.0
  - gomod: go.opentelemetry.io/collector/exporter/otlpexporter v0.166.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusexporter v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusremotewriteexporter v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/loadbalancingexporter v0.166.0

extensions:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/basicauthextension v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/bearertokenauthextension v0.166.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.166.0

providers:
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.72.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.72.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.72.0

replaces:
  - github.com/foreshock/foreshock => ../..
