# Takes OTLP from every replica of its workloads, so it can also advise on
# replica counts. It runs on `foreshock` and on the full build.
#
# Set FORESHOCK_HOST to an address that the senders and Prometheus can reach.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:FORESHOCK_HOST:-localhost}:4317
      http:
        endpoint: ${env:FORESHOCK_HOST:-localhost}:4318

processors:
  memory_limiter:
    check_interval: 1s
    limit_percentage: 85
    spike_limit_percentage: 15

connectors:
  foreshock:
    replicas:
      sees_all: true

exporters:
  foreshock_prometheus:
    endpoint: ${env:FORESHOCK_HOST:-localhost}:9464

service:
  pipelines:
    metrics/in:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [foreshock]
    metrics/out:
      receivers: [foreshock]
      exporters: [foreshock_prometheus]
