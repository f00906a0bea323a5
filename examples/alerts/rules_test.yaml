# promtool test rules rules_test.yaml
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a leak is a ticket, and a page once it is urgent, about the pod that leaks
    interval: 1m
    input_series:
      - series: foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1", cause="heap_leak", namespace="monitoring", pod="foreshock-0"}
        values: 1x10 stale
      - series: foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1", cause="heap_leak", namespace="monitoring", pod="foreshock-0"}
        values: _x5 1x5 stale
      - series: foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1", cause="heap_leak", namespace="monitoring", pod="foreshock-1"}
        values: 1x10 stale
      - series: foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1", cause="heap_leak", namespace="monitoring", pod="foreshock-1"}
        values: _x5 1x5 stale
      - series: foreshock_exhaustion_seconds{k8s_namespace_name="shop", workload="cart", entity="cart-1", resource="heap", namespace="monitoring", pod="foreshock-0"}
        values: 7200x4 1500x5 stale
      - series: foreshock_exhaustion_seconds{k8s_namespace_name="shop", workload="cart", entity="cart-1", resource="metaspace", namespace="monitoring", pod="foreshock-0"}
        values: 9000x10 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: ForeshockFailureImminent}
      - eval_time: 2m
        alertname: ForeshockFailurePredicted
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: cart, entity: cart-1, pod: cart-1, cause: heap_leak}
            exp_annotations:
              summary: A JVM or container is heading for failure.
              description: cart-1 of cart has a heap_leak warning. It runs out of heap in about 2h 0m 0s.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace=shop&var-workload=cart
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#heap_leak
      - eval_time: 5m
        alertname: ForeshockFailureImminent
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: cart, entity: cart-1, pod: cart-1}
            exp_annotations:
              summary: &imminent A JVM or container is failing its users, or will be within about an hour.
              description: cart-1 of cart has a heap_leak warning. It runs out of heap in about 25m 0s.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace=shop&var-workload=cart
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#heap_leak
      - {eval_time: 17m, alertname: ForeshockFailureImminent}
      - {eval_time: 17m, alertname: ForeshockFailurePredicted}

  - name: a changing cause and a restart are one page
    interval: 1m
    input_series:
      - series: foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1/app", cause="deadlock"}
        values: 1x2 stale
      - series: foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1/app", cause="deadlock"}
        values: 1x2 stale
      - series: foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1/app", cause="cpu_spin"}
        values: _x3 1x16 stale
      - series: foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1/app", cause="crash_loop"}
        values: _x23 1x7
      - series: foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1/app", cause="crash_loop"}
        values: _x23 1x7
    promql_expr_test:
      - expr: count_over_time(ALERTS{severity="critical"}[30m30s])
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="ForeshockFailureImminent", alertstate="firing", severity="critical", namespace="shop", workload="cart", entity="cart-1/app", pod="cart-1"}'
            value: 31

  - name: a crash loop pages, and outside Kubernetes has no namespace or pod
    interval: 1m
    input_series:
      - series: foreshock_warning{workload="a & \"b\"", entity="host:42", cause="crash_loop", namespace="monitoring", pod="foreshock-0"}
        values: 1x2
      - series: foreshock_warning_urgent{workload="a & \"b\"", entity="host:42", cause="crash_loop", namespace="monitoring", pod="foreshock-0"}
        values: 1x2
    alert_rule_test:
      - eval_time: 1m
        alertname: ForeshockFailureImminent
        exp_alerts:
          - exp_labels: {severity: critical, workload: a & "b"}
            exp_annotations:
              summary: *imminent
              description: a & "b" has a crash_loop warning.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace=&var-workload=a+%26+%22b%22
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#crash_loop

  - name: a crash loop is one page however its processes are named, and however briefly they live
    interval: 15s
    input_series:
      # None of the first three is there at an evaluation.
      - {series: 'foreshock_warning{workload="billing", entity="vm:27632", cause="crash_loop"}', values: _ 1 stale}
      - {series: 'foreshock_warning_urgent{workload="billing", entity="vm:27632", cause="crash_loop"}', values: _ 1 stale}
      - {series: 'foreshock_warning{workload="billing", entity="vm:27701", cause="crash_loop"}', values: _x9 1 1 stale}
      - {series: 'foreshock_warning_urgent{workload="billing", entity="vm:27701", cause="crash_loop"}', values: _x9 1 1 stale}
      - {series: 'foreshock_warning{workload="billing", entity="vm:27790", cause="crash_loop"}', values: _x29 1 stale}
      - {series: 'foreshock_warning_urgent{workload="billing", entity="vm:27790", cause="crash_loop"}', values: _x29 1 stale}
      - {series: 'foreshock_warning{k8s_namespace_name="shop", workload="agent", entity="0b0c1f6e-5d1a-4c57-9d53-6f1c2a7e8b01", cause="crash_loop"}', values: _ 1x8 stale}
      - {series: 'foreshock_warning_urgent{k8s_namespace_name="shop", workload="agent", entity="0b0c1f6e-5d1a-4c57-9d53-6f1c2a7e8b01", cause="crash_loop"}', values: _ 1x8 stale}
      - {series: 'foreshock_warning{k8s_namespace_name="shop", workload="agent", entity="7a9e44d2-0c3b-4e18-8f27-b35d9c0a1e62", cause="crash_loop"}', values: _x12 1x28}
      - {series: 'foreshock_warning_urgent{k8s_namespace_name="shop", workload="agent", entity="7a9e44d2-0c3b-4e18-8f27-b35d9c0a1e62", cause="crash_loop"}', values: _x12 1x28}
      - {series: 'foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1:71", cause="crash_loop"}', values: _ 1x8 stale}
      - {series: 'foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1:71", cause="crash_loop"}', values: _ 1x8 stale}
      - {series: 'foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-1:98", cause="crash_loop"}', values: _x12 1x28}
      - {series: 'foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-1:98", cause="crash_loop"}', values: _x12 1x28}
      - {series: 'foreshock_warning{k8s_namespace_name="shop", workload="cart", entity="cart-2", cause="crash_loop"}', values: _ 1x40}
      - {series: 'foreshock_warning_urgent{k8s_namespace_name="shop", workload="cart", entity="cart-2", cause="crash_loop"}', values: _ 1x40}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (count_over_time(ALERTS{severity="critical"}[10m30s]))
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="billing"}', value: 10}
          - {labels: '{namespace="shop", workload="agent"}', value: 10}
          - {labels: '{namespace="shop", workload="cart", pod="cart-1"}', value: 10}
          - {labels: '{namespace="shop", workload="cart", pod="cart-2", entity="cart-2"}', value: 10}
      - expr: count(count_over_time(ALERTS{severity="warning", workload="billing"}[10m30s]))
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 1}]
      - {expr: 'ALERTS{workload="billing"}', eval_time: 16m}

  - name: clusters stay apart, and are not taken for the one that Foreshock runs in
    interval: 1m
    input_series:
      - {series: 'foreshock_warning{cluster="hub", k8s_cluster_name="prod", k8s_namespace_name="shop", workload="db", entity="db-0", cause="heap_leak"}', values: 1x20}
      - {series: 'foreshock_warning{cluster="hub", k8s_cluster_name="staging", k8s_namespace_name="shop", workload="db", entity="db-0", cause="file_leak"}', values: 1x20}
      - {series: 'foreshock_warning_urgent{cluster="hub", k8s_cluster_name="staging", k8s_namespace_name="shop", workload="db", entity="db-0", cause="file_leak"}', values: 1x20}
      - {series: 'foreshock_exhaustion_seconds{cluster="hub", k8s_cluster_name="staging", k8s_namespace_name="shop", workload="db", entity="db-0", resource="file_descriptors"}', values: 600x20}
      - {series: 'foreshock_replicas_recommended{cluster="hub", k8s_cluster_name="prod", k8s_namespace_name="shop", workload="cart"}', values: 10x20}
      - {series: 'foreshock_replicas_current{cluster="hub", k8s_cluster_name="prod", k8s_namespace_name="shop", workload="cart"}', values: 10x20}
      - {series: 'foreshock_replicas_recommended{cluster="hub", k8s_cluster_name="staging", k8s_namespace_name="shop", workload="cart"}', values: 3x20}
      - {series: 'foreshock_replicas_current{cluster="hub", k8s_cluster_name="staging", k8s_namespace_name="shop", workload="cart"}', values: 1x20}
      # A Foreshock that reads its own cluster's Prometheus knows of no cluster.
      - {series: 'foreshock_replicas_recommended{cluster="edge", k8s_namespace_name="shop", workload="cart"}', values: 4x20}
      - {series: 'foreshock_replicas_current{cluster="edge", k8s_namespace_name="shop", workload="cart"}', values: 2x20}
      - {series: 'foreshock_node_overutilized{cluster="hub", k8s_cluster_name="prod", entity="node-1", resource="cpu"}', values: 1x20}
      - {series: 'foreshock_node_overutilized{cluster="hub", k8s_cluster_name="staging", entity="node-1", resource="cpu"}', values: 0x20}
    alert_rule_test:
      - eval_time: 16m
        alertname: ForeshockFailureImminent
        exp_alerts:
          - exp_labels: {severity: critical, cluster: staging, k8s_cluster_name: staging, namespace: shop, workload: db, entity: db-0, pod: db-0}
            exp_annotations:
              summary: *imminent
              description: db-0 of db in staging has a file_leak warning. It runs out of file_descriptors in about 10m 0s.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-cluster=staging&var-namespace=shop&var-workload=db
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#file_leak
    promql_expr_test:
      - expr: count by (alertname, cluster) (ALERTS{alertstate="firing", alertname!="ForeshockDown"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="ForeshockFailurePredicted", cluster="prod"}', value: 1}
          - {labels: '{alertname="ForeshockFailurePredicted", cluster="staging"}', value: 1}
          - {labels: '{alertname="ForeshockFailureImminent", cluster="staging"}', value: 1}
          - {labels: '{alertname="ForeshockUnderProvisioned", cluster="staging"}', value: 1}
          - {labels: '{alertname="ForeshockUnderProvisioned", cluster="edge"}', value: 1}
          - {labels: '{alertname="ForeshockNodeOverutilized", cluster="prod"}', value: 1}

  - name: of the unscored, only the unreadable are a ticket, and a target that is down is left to its own alert
    interval: 1m
    input_series:
      - {series: 'foreshock_entity_state{workload="cart", entity="a", state="unreadable_shared_identity"}', values: 1x40}
      - {series: 'foreshock_entity_state{workload="cart", entity="b", state="no_features"}', values: 1x40}
      - {series: 'foreshock_entity_state{workload="cart", entity="c", state="down"}', values: 1x40}
    promql_expr_test:
      - expr: count by (state, severity) (ALERTS{alertname="ForeshockNotScoring", alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - {labels: '{state="unreadable_shared_identity", severity="warning"}', value: 1}
          - {labels: '{state="no_features", severity="info"}', value: 1}

  - name: only what is urgent pages, whatever the cause or the time left
    interval: 1m
    input_series:
      - {series: 'foreshock_warning{workload="cart", entity="cart-1", cause="heap_leak"}', values: 1x5}
      - {series: 'foreshock_exhaustion_seconds{workload="cart", entity="cart-1", resource="heap"}', values: 60x5}
      - {series: 'foreshock_warning{workload="cart", entity="cart-2", cause="deadlock"}', values: 1x5}
      - {series: 'foreshock_warning{workload="cart", entity="cart-3", cause="errors"}', values: 1x5}
      - {series: 'foreshock_warning{workload="cart", entity="cart-4", cause="errors"}', values: 1x5}
      - {series: 'foreshock_warning_urgent{workload="cart", entity="cart-4", cause="errors"}', values: 1x5}
    promql_expr_test:
      - expr: count by (entity) (ALERTS{severity="critical"})
        eval_time: 5m
        exp_samples: [{labels: '{entity="cart-4"}', value: 1}]

  - name: a page outlasts a lull, but ends though a slow leak's warning goes on
    interval: 1m
    input_series:
      - {series: 'foreshock_warning{workload="cart", entity="cart-1", cause="heap_leak"}', values: 1x90}
      - {series: 'foreshock_warning_urgent{workload="cart", entity="cart-1", cause="heap_leak"}', values: 1x4 stale _x19 1x4 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{severity="critical"}[60m30s])
        eval_time: 60m
        exp_samples: [{labels: '{alertname="ForeshockFailureImminent", alertstate="firing", severity="critical", workload="cart", entity="cart-1"}', value: 61}]
      - expr: count by (severity) (ALERTS{workload="cart"})
        eval_time: 70m
        exp_samples: [{labels: '{severity="warning"}', value: 1}]

  - name: a mild warning soon after a page has ended is no new page
    interval: 1m
    input_series:
      - {series: 'foreshock_warning{workload="cart", entity="cart-1", cause="errors"}', values: 1x2 stale _x11 1x10}
      - {series: 'foreshock_warning_urgent{workload="cart", entity="cart-1", cause="errors"}', values: 1x2 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: ForeshockFailureImminent}

  - name: too few replicas, a full node and an unreadable JVM are reported once they last
    interval: 1m
    input_series:
      - {series: 'foreshock_replicas_recommended{k8s_namespace_name="shop", workload="cart", pod="foreshock-0"}', values: 6x40}
      - {series: 'foreshock_replicas_recommended{k8s_namespace_name="shop", workload="cart", pod="foreshock-1"}', values: 6x40}
      - {series: 'foreshock_replicas_current{k8s_namespace_name="shop", workload="cart", pod="foreshock-0"}', values: 4x40}
      - {series: 'foreshock_replicas_recommended{k8s_namespace_name="shop", workload="large"}', values: 21x40}
      - {series: 'foreshock_replicas_current{k8s_namespace_name="shop", workload="large"}', values: 20x40}
      - {series: 'foreshock_node_overutilized{entity="node-1", resource="memory", pod="foreshock-0"}', values: 1x40}
      - {series: 'foreshock_node_overutilized{entity="node-1", resource="cpu", pod="foreshock-0"}', values: 0x40}
      - {series: 'foreshock_entity_state{k8s_namespace_name="shop", workload="cart", entity="cart-1", state="unreadable_permission_denied"}', values: 1x40}
      - {series: 'foreshock_entity_state{k8s_namespace_name="shop", workload="cart", entity="cart-2", state="learning"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: ForeshockUnderProvisioned}
      - eval_time: 16m
        alertname: ForeshockUnderProvisioned
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: cart}
            exp_annotations:
              summary: A workload has fewer replicas than it needs.
              description: cart needs 6 replicas, and has had too few for 15 minutes.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace=shop&var-workload=cart
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockunderprovisioned
      - eval_time: 16m
        alertname: ForeshockNodeOverutilized
        exp_alerts:
          - exp_labels: {severity: info, node: node-1, resource: memory}
            exp_annotations:
              summary: A node has little room left.
              description: node-1 has been short of memory for 15 minutes.
              dashboard_url: http://localhost:3000/d/foreshock-fleet
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknodeoverutilized
      - eval_time: 31m
        alertname: ForeshockNotScoring
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: cart, state: unreadable_permission_denied}
            exp_annotations:
              summary: Foreshock cannot score part of a workload.
              description: The state of 1 of cart's entities is unreadable_permission_denied.
              dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace=shop&var-workload=cart
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknotscoring

  - name: Foreshock's own troubles, and not another Collector's
    interval: 1m
    input_series:
      - {series: 'up{job="foreshock", instance="down"}', values: 0x90}
      - {series: 'up{job="foreshock", instance="well"}', values: 1x90}
      - {series: 'otelcol_foreshock_accepted_points{job="foreshock", instance="well"}', values: 0+60x90}
      - {series: 'otelcol_foreshock_accepted_points{job="foreshock", instance="blind"}', values: 500x90}
      - {series: 'otelcol_foreshock_entities{job="foreshock", instance="full"}', values: 9x90}
      - {series: 'otelcol_foreshock_skipped_points{job="foreshock", instance="full", reason="over_limit"}', values: 0+120x90}
      - {series: 'otelcol_foreshock_skipped_points{job="foreshock", instance="full", reason="duplicate"}', values: 0+600x90}
      - {series: 'otelcol_receiver_refused_metric_points{job="foreshock", instance="full", receiver="otlp"}', values: 0+60x90}
      - {series: 'otelcol_receiver_refused_metric_points{job="other", instance="other", receiver="otlp"}', values: 0+60x90}
      - {series: 'otelcol_foreshock_task_duration_count{job="foreshock", instance="well", work="save", outcome="failure"}', values: _x10 1x80}
    alert_rule_test:
      - eval_time: 20m
        alertname: ForeshockLosingData
        exp_alerts:
          - exp_labels: {severity: warning, job: foreshock, instance: full}
            exp_annotations:
              summary: Foreshock drops input or results.
              description: full loses 3 points a second.
              dashboard_url: http://localhost:3000/d/foreshock-health
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocklosingdata
      - {eval_time: 75m, alertname: ForeshockModelsFailing}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ForeshockDown", instance="down"}', value: 1}
          - {labels: '{alertname="ForeshockBlind", instance="blind"}', value: 1}
          - {labels: '{alertname="ForeshockLosingData", instance="full"}', value: 1}
          - {labels: '{alertname="ForeshockModelsFailing", instance="well"}', value: 1}

  - name: having no target at all is noticed
    alert_rule_test:
      - eval_time: 11m
        alertname: ForeshockDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Foreshock cannot be scraped, so nothing is being predicted.
              description: Foreshock has been out of reach for 10 minutes.
              dashboard_url: http://localhost:3000/d/foreshock-health
              runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockdown
