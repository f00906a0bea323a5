# Rules for Prometheus 2.42 or later. Only ForeshockFailureImminent pages.
# Replace http://localhost:3000 with your Grafana; the Helm chart does that for you.
groups:
  - name: foreshock.workloads
    rules:
      # A scrape labels every series with Foreshock's own namespace and pod. These
      # rules put the affected ones in their place, and make two collectors one.
      - record: entity:foreshock_warning:max
        expr: |
          max without (k8s_namespace_name) (
            label_replace(label_replace(
              max by (k8s_namespace_name, workload, entity, cause) (foreshock_warning{k8s_namespace_name!=""}),
              "namespace", "$1", "k8s_namespace_name", "(.*)"), "pod", "$1", "entity", "([^/:]*).*")
          )
          or max by (workload, entity, cause) (foreshock_warning{k8s_namespace_name=""})
      - record: entity:foreshock_exhaustion_seconds:min
        expr: |
          min by (namespace, workload, entity, resource) (
            label_replace(foreshock_exhaustion_seconds, "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: workload:foreshock_replicas_recommended:max
        expr: |
          max by (namespace, workload) (
            label_replace(foreshock_replicas_recommended, "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: workload:foreshock_replicas_current:max
        expr: |
          max by (namespace, workload) (
            label_replace(foreshock_replicas_current, "namespace", "$1", "k8s_namespace_name", "(.*)")
          )

      # A warning has lasted before it is emitted, so neither of these two waits again.
      - alert: ForeshockFailurePredicted
        expr: entity:foreshock_warning:max
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A JVM or container is heading for failure.
          description: >-
            {{ $labels.entity }} of {{ $labels.workload }} has a {{ $labels.cause }} warning.
            {{- range printf "bottomk(1, entity:foreshock_exhaustion_seconds:min{namespace=%q,workload=%q,entity=%q})" $labels.namespace $labels.workload $labels.entity | query }}
            It runs out of {{ .Labels.resource }} in about {{ .Value | humanizeDuration }}.{{ end }}
          dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#{{ $labels.cause }}

      # One incident is one page. The cause is no label, since a new label would
      # make a new alert, and the last clause holds it for as long as any warning lasts.
      - alert: ForeshockFailureImminent
        expr: |
          max without (cause) (entity:foreshock_warning:max)
          and on (namespace, workload, entity) (
               entity:foreshock_exhaustion_seconds:min < 3600
            or entity:foreshock_warning:max{cause=~"deadlock|crash_loop"}
            or ALERTS{alertname="ForeshockFailureImminent", alertstate="firing"}
          )
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A JVM or container is stuck, keeps crashing, or runs out of a resource within the hour.
          description: >-
            {{ $entity := printf "{namespace=%q,workload=%q,entity=%q}" $labels.namespace $labels.workload $labels.entity -}}
            {{ $labels.entity }} of {{ $labels.workload }} has a
            {{ range printf "topk(1, entity:foreshock_warning:max%s)" $entity | query }}{{ .Labels.cause }} {{ end }}warning.
            {{- range printf "bottomk(1, entity:foreshock_exhaustion_seconds:min%s)" $entity | query }}
            It runs out of {{ .Labels.resource }} in about {{ .Value | humanizeDuration }}.{{ end }}
          dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: >-
            https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#
            {{- range printf "topk(1, entity:foreshock_warning:max{namespace=%q,workload=%q,entity=%q})" $labels.namespace $labels.workload $labels.entity | query }}{{ .Labels.cause }}{{ end }}

      # An HPA ignores a gap of up to 10%, and so does this.
      - alert: ForeshockUnderProvisioned
        expr: workload:foreshock_replicas_recommended:max > 1.1 * workload:foreshock_replicas_current:max
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A workload has fewer replicas than it needs.
          description: "{{ $labels.workload }} needs {{ $value }} replicas, and has had too few for 15 minutes."
          dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockunderprovisioned

      - alert: ForeshockNodeOverutilized
        expr: max by (node, resource) (label_replace(foreshock_node_overutilized, "node", "$1", "entity", "(.*)")) == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A node has little room left.
          description: "{{ $labels.node }} has been short of {{ $labels.resource }} for 15 minutes."
          dashboard_url: http://localhost:3000/d/foreshock-fleet
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknodeoverutilized

      - alert: ForeshockNotScoring
        expr: |
          count by (namespace, workload, state) (max by (namespace, workload, entity, state) (
            label_replace(foreshock_entity_state{state!~"scoring|learning|filling_window"}, "namespace", "$1", "k8s_namespace_name", "(.*)")
          ))
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Foreshock cannot score part of a workload.
          description: "The state of {{ $value }} of {{ $labels.workload }}'s entities is {{ $labels.state }}."
          dashboard_url: http://localhost:3000/d/foreshock-workload?var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknotscoring

  # These need "foreshock" in the job's name, and the Collector's own metrics from port 8888.
  - name: foreshock.self
    rules:
      - alert: ForeshockDown
        expr: up{job=~".*foreshock.*"} == 0 or absent(up{job=~".*foreshock.*"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Foreshock cannot be scraped, so nothing is being predicted.
          description: '{{ or $labels.instance "Foreshock" }} has been out of reach for 10 minutes.'
          dashboard_url: http://localhost:3000/d/foreshock-health
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockdown

      # The window outlasts the longest step that input may have.
      - alert: ForeshockBlind
        expr: rate(otelcol_foreshock_accepted_points[10m]) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Foreshock gets no metrics that it can use.
          description: "{{ $labels.instance }} has had no usable input for at least 10 minutes."
          dashboard_url: http://localhost:3000/d/foreshock-health
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockblind

      - alert: ForeshockLosingData
        expr: |
          sum without (reason, receiver, transport, outcome) (
               rate(otelcol_foreshock_skipped_points{reason=~"over_limit|future"}[5m])
            or rate(otelcol_foreshock_emitted_points{outcome="failure"}[5m])
            or rate(otelcol_receiver_refused_metric_points[5m])
          ) > 0
          and on (job, instance) otelcol_foreshock_entities
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Foreshock drops input or results.
          description: "{{ $labels.instance }} loses {{ $value | humanize }} points a second."
          dashboard_url: http://localhost:3000/d/foreshock-health
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocklosingdata

      # The counter is born at the first failure, which increase() alone would miss.
      - alert: ForeshockModelsFailing
        expr: |
          increase(otelcol_foreshock_task_duration_count{outcome="failure"}[1h]) > 0
          or (otelcol_foreshock_task_duration_count{outcome="failure"} unless otelcol_foreshock_task_duration_count{outcome="failure"} offset 1h)
        labels:
          severity: warning
        annotations:
          summary: Foreshock cannot load, train or save a model.
          description: "{{ $labels.instance }} has failed to {{ $labels.work }} a model within the hour."
          dashboard_url: http://localhost:3000/d/foreshock-health
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockmodelsfailing
