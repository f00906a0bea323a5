type: foreshock_prometheus
display_name: Foreshock Prometheus Exporter
github_project: foreshock/foreshock

status:
  class: exporter
  stability:
    alpha: [metrics]
  disable_codecov_badge: true

sending_queue:
  support: omitted
  rationale: It sends nothing. Points are kept in memory until they are scraped.

tests:
  config:
    endpoint: localhost:0

telemetry:
  metrics:
    foreshock_prometheus_dropped_points:
      enabled: true
      stability: alpha
      description: Points that are no gauges or have no valid name.
      unit: "{point}"
      sum: {value_type: int, monotonic: true}
    foreshock_prometheus_series:
      enabled: true
      stability: alpha
      description: Series being served.
      unit: "{series}"
      gauge: {value_type: int}
