receivers:
  foreshock_jvm:
    include: [shop]

connectors:
  foreshock:
    # Short enough for a demo. Leave these out for a real service.
    learning: {min_samples: 100, min_span: 100s, warm_up: 30s}
    replicas: {sees_all: true, cpu_per_replica: 1}

exporters:
  foreshock_prometheus:
    endpoint: 0.0.0.0:9464

service:
  telemetry:
    metrics:
      readers:
        - pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}
  pipelines:
    metrics/in: {receivers: [foreshock_jvm], exporters: [foreshock]}
    metrics/out: {receivers: [foreshock], exporters: [foreshock_prometheus]}
