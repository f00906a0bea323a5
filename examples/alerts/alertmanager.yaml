# Routes Foreshock's alerts: one notification a workload, and a page only for
# what is critical. Give the two receivers your own integrations, or merge the
# routes and inhibit_rules into your config.
route:
  receiver: ticket
  group_by: [namespace, workload]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [severity = critical]
      receiver: page
      repeat_interval: 4h

inhibit_rules:
  # The page already names the cause.
  - source_matchers: [alertname = ForeshockFailureImminent]
    target_matchers: [alertname = ForeshockFailurePredicted]
    equal: [namespace, workload, entity]
  # kube-prometheus-stack's own alert about the same pod.
  - source_matchers: [alertname = ForeshockFailureImminent]
    target_matchers: [alertname = KubePodCrashLooping]
    equal: [namespace, pod]
  # Input that is all being dropped is one problem.
  - source_matchers: [alertname = ForeshockLosingData]
    target_matchers: [alertname = ForeshockBlind]
    equal: [job, instance]

receivers:
  - name: page
    # webhook_configs: [{url: "http://localhost:5001/page"}]
  - name: ticket
    # webhook_configs: [{url: "http://localhost:5001/ticket"}]
