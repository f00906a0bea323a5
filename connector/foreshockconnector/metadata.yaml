type: foreshock
display_name: Foreshock Connector
github_project: foreshock/foreshock

status:
  class: connector
  stability:
    alpha: [metrics_to_metrics]
  disable_codecov_badge: true

tests:
  config:
    models:
      directory: testdata/no-models # nothing is stored so soon

attributes:
  outcome:
    description: Whether it succeeded.
    type: string
    enum: [success, failure]
  reason:
    description: Why the point was skipped.
    type: string
  work:
    description: The kind of task.
    type: string
    enum: [load, save, train, fit]

telemetry:
  metrics:
    foreshock_accepted_points:
      enabled: true
      stability: alpha
      description: Input points that were used.
      unit: "{point}"
      sum: {value_type: int, monotonic: true, async: true}
    foreshock_emitted_points:
      enabled: true
      stability: alpha
      description: Result points handed to the next component.
      unit: "{point}"
      sum: {value_type: int, monotonic: true}
      attributes: [outcome]
    foreshock_entities:
      enabled: true
      stability: alpha
      description: Entities that are being followed.
      unit: "{entity}"
      gauge: {value_type: int, async: true}
    foreshock_ingest_duration:
      enabled: true
      stability: alpha
      description: Time taken to read and score one batch.
      unit: s
      histogram: {value_type: double, bucket_boundaries: [0.0001, 0.001, 0.01, 0.1, 1, 10]}
    foreshock_skipped_points:
      enabled: true
      stability: alpha
      description: Input points of known metrics that were not used.
      unit: "{point}"
      sum: {value_type: int, monotonic: true, async: true}
      attributes: [reason]
    foreshock_task_duration:
      enabled: true
      stability: alpha
      description: Time taken to load, train or save a model.
      unit: s
      histogram: {value_type: double, bucket_boundaries: [0.0001, 0.001, 0.01, 0.1, 1, 10]}
      attributes: [outcome, work]
    foreshock_waiting_tasks:
      enabled: true
      stability: alpha
      description: Models waiting to be loaded, trained or saved.
      unit: "{task}"
      gauge: {value_type: int, async: true}
