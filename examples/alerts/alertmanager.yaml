# Routes Foreshock's alerts: one notification a workload, and a page only for
# what is critical. Give the two receivers your own integrations, or merge the
# routes and inhibit_rules into your config.
route:
  receiver: ticket
  group_by: [cluster, k8s_cluster_name, namespace, workload]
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
    equal: [cluster, k8s_cluster_name, namespace, workload, entity]
  # A crash loop that is the workload's covers what each of its processes dies of.
  - source_matchers: [alertname = ForeshockFailureImminent, entity = ""]
    target_matchers: [alertname =~ "ForeshockFailureImminent|ForeshockFailurePredicted", entity != ""]
    equal: [cluster, k8s_cluster_name, namespace, workload, pod]
  # kube-prometheus-stack's own alert about the same pod.
  - source_matchers: [alertname = ForeshockFailureImminent]
    target_matchers: [alertname = KubePodCrashLooping]
    equal: [cluster, namespace, pod]
  # Input that is all being dropped is one problem.
  - source_matchers: [alertname = ForeshockLosingData]
    target_matchers: [alertname = ForeshockBlind]
    equal: [cluster, job, instance]

receivers:
  - name: page
    # webhook_configs: [{url: "http://localhost:5001/page"}]
  - name: ticket
    # webhook_configs: [{url: "http://localhost:5001/ticket"}]
