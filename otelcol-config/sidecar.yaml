# Watches the JVMs of one pod or host. It runs on `foreshock` and on the full
# build, and is what `foreshock` does with no config, written out for changing.
receivers:
  foreshock_jvm:
  otlp:
    protocols:
      grpc:
        endpoint: localhost:4317
      http:
        endpoint: localhost:4318

connectors:
  foreshock:

exporters:
  foreshock_prometheus:
    # Set FORESHOCK_HOST to the pod's address for Prometheus to reach it.
    endpoint: ${env:FORESHOCK_HOST:-localhost}:9464

service:
  pipelines:
    metrics/in:
      receivers: [foreshock_jvm, otlp]
      exporters: [foreshock]
    metrics/out:
      receivers: [foreshock]
      exporters: [foreshock_prometheus]
