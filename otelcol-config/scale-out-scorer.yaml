# One of the collectors behind scale-out-balancer.yaml. It runs on `foreshock`
# and on the full build.
#
# Set FORESHOCK_HOST to an address that the balancers and Prometheus can reach,
# and FORESHOCK_MODELS to a directory that all the scorers share.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:FORESHOCK_HOST:-localhost}:4319
        max_recv_msg_size_mib: 64

processors:
  memory_limiter:
    check_interval: 1s
    limit_percentage: 85
    spike_limit_percentage: 15

connectors:
  foreshock:
    models:
      directory: ${env:FORESHOCK_MODELS:-/var/lib/foreshock/models}
    replicas:
      # A workload is never split between scorers.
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
