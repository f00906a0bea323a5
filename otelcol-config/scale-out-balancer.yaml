# The front tier of a scale-out, for the full build. It keeps no state, so run
# as many as the traffic needs. Behind it are scale-out-scorer.yaml's collectors.
#
# Set FORESHOCK_HOST to an address that the senders can reach, and
# FORESHOCK_SCORERS to a name that resolves to every scorer, such as a headless Service.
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
  foreshock_route:

exporters:
  load_balancing:
    routing_key: attributes
    routing_attributes: [foreshock.route]
    # Here and below, several senders at once would reorder an entity's points.
    sending_queue:
      num_consumers: 1
    resolver:
      dns:
        hostname: ${env:FORESHOCK_SCORERS:-localhost}
        port: "4319"
    protocol:
      otlp:
        # Plain text, for a network that you trust. Otherwise set ca_file here and tls on the scorers.
        tls:
          insecure: true
        sending_queue:
          num_consumers: 1

service:
  pipelines:
    metrics:
      receivers: [otlp]
      processors: [memory_limiter, foreshock_route]
      exporters: [load_balancing]
