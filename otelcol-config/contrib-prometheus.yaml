# For the full build, as a second --config after gateway.yaml or sidecar.yaml:
# serves the same series through contrib's Prometheus exporter as well.
exporters:
  prometheus:
    endpoint: ${env:FORESHOCK_HOST:-localhost}:8889
    without_scope_info: true

service:
  pipelines:
    metrics/out:
      exporters: [foreshock_prometheus, prometheus]
