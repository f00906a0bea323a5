type: foreshock_jvm
display_name: Foreshock JVM Receiver
github_project: foreshock/foreshock

status:
  class: receiver
  stability:
    alpha: [metrics]
  disable_codecov_badge: true
  unsupported_platforms: [windows]

tests:
  config:
    initial_delay: 1h # so that the tests read none of this machine's processes

attributes:
  reason:
    description: Why the JVM could not be read.
    type: string
  state:
    description: Whether the JVM can be read.
    type: string
    enum: [read, unreadable]

telemetry:
  metrics:
    foreshock_jvm_processes:
      enabled: true
      stability: alpha
      description: JVMs that are watched.
      unit: "{process}"
      gauge: {value_type: int}
      attributes: [state]
    foreshock_jvm_read_failures:
      enabled: true
      stability: alpha
      description: Attempts to read a JVM that failed.
      unit: "{failure}"
      sum: {value_type: int, monotonic: true}
      attributes: [reason]
    foreshock_jvm_scrape_duration:
      enabled: true
      stability: alpha
      description: Time taken to read all JVMs, and to look for new ones when that is due.
      unit: s
      histogram: {value_type: double, bucket_boundaries: [0.0001, 0.001, 0.01, 0.1, 1]}
