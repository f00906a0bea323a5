# Rules for Prometheus 2.42 or later. Only ForeshockFailureImminent pages.
# Replace http://localhost:3000 with your Grafana; the Helm chart does that for you.
groups:
  - name: foreshock.workloads
    rules:
      # A scrape labels every series with Foreshock's own namespace and pod, and
      # perhaps its cluster. These rules put the affected ones in their place, and
      # make two collectors one. Where Foreshock knows of no cluster, its own stays.
      # k8s_cluster_name stays too, since Thanos overwrites cluster with the server's.
      # The label collector keeps copies distinct until they are merged, as PromQL demands.
      - record: entity:foreshock_warning:max
        expr: |
          max by (cluster, k8s_cluster_name, namespace, pod, workload, entity, cause) (
            label_replace(label_replace(label_replace(label_replace(
              label_join(foreshock_warning, "collector", "/", "cluster", "namespace", "pod"),
              "pod", "$1", "entity", "([^/:]*).*"), "pod", "", "k8s_namespace_name", ""),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: entity:foreshock_exhaustion_seconds:min
        expr: |
          min by (cluster, k8s_cluster_name, namespace, workload, entity, resource) (
            label_replace(label_replace(
              label_join(foreshock_exhaustion_seconds, "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: workload:foreshock_entity_state:count
        expr: |
          count without (entity) (max by (cluster, k8s_cluster_name, namespace, workload, entity, state) (
            label_replace(label_replace(
              label_join(foreshock_entity_state, "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          ))
      - record: workload:foreshock_replicas_recommended:max
        expr: |
          max by (cluster, k8s_cluster_name, namespace, workload) (
            label_replace(label_replace(
              label_join(foreshock_replicas_recommended, "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: workload:foreshock_replicas_current:max
        expr: |
          max by (cluster, k8s_cluster_name, namespace, workload) (
            label_replace(label_replace(
              label_join(foreshock_replicas_current, "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )

      # A pod keeps its name through a crash loop. Anything else may be a new entity
      # each time, such as vm:27701 or a UUID, so its loop is the workload's and has
      # no entity. The window catches those that come and go between two evaluations.
      - record: incident:foreshock_warning:max
        expr: |
          max by (cluster, k8s_cluster_name, namespace, pod, workload, cause) (
            label_replace(label_replace(label_replace(label_replace(
              label_join(
                max_over_time(foreshock_warning{cause="crash_loop", k8s_namespace_name=""}[2m])
                or max_over_time(foreshock_warning{cause="crash_loop", entity=~".*:.*|[0-9a-f]{8}-[0-9a-f-]{27}(/.*)?"}[2m]),
                "collector", "/", "cluster", "namespace", "pod"),
              "pod", "$1", "entity", "(?:([^/:]*):)?.*"), "pod", "", "k8s_namespace_name", ""),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
          or entity:foreshock_warning:max{cause="crash_loop", namespace!="", entity!~".*:.*|[0-9a-f]{8}-[0-9a-f-]{27}(/.*)?"}
          or entity:foreshock_warning:max{cause!="crash_loop"}

      # The incidents that Foreshock calls urgent. The window is as above, and the
      # clause without an entity is for a loop that is the workload's.
      - record: entity:foreshock_warning_urgent:max2m
        expr: |
          max by (cluster, k8s_cluster_name, namespace, workload, entity, cause) (
            label_replace(label_replace(
              label_join(max_over_time(foreshock_warning_urgent[2m]), "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "namespace", "$1", "k8s_namespace_name", "(.*)")
          )
      - record: incident:foreshock_warning_urgent:max
        expr: |
          incident:foreshock_warning:max
          and on (cluster, k8s_cluster_name, namespace, workload, entity, cause) (
            entity:foreshock_warning_urgent:max2m or max without (entity) (entity:foreshock_warning_urgent:max2m)
          )

      # A warning has lasted before it is emitted, so neither of these two waits again.
      - alert: ForeshockFailurePredicted
        expr: incident:foreshock_warning:max
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: A JVM or container is heading for failure.
          description: >-
            {{ with $labels.entity }}{{ . }} of {{ end }}{{ $labels.workload }}{{ with $labels.cluster }} in {{ . }}{{ end }} has a {{ $labels.cause }} warning.
            {{- range printf "bottomk(1, entity:foreshock_exhaustion_seconds:min{cluster=%q,k8s_cluster_name=%q,namespace=%q,workload=%q,entity=%q})" $labels.cluster $labels.k8s_cluster_name $labels.namespace $labels.workload $labels.entity | query }}
            It runs out of {{ .Labels.resource }} in about {{ .Value | humanizeDuration }}.{{ end }}
          dashboard_url: http://localhost:3000/d/foreshock-workload?{{ with $labels.k8s_cluster_name }}var-cluster={{ . | urlquery }}&{{ end }}var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#{{ $labels.cause }}

      # One incident is one page. The cause is no label, since a new label would
      # make a new alert. The second clause holds a page through a lull in which the
      # warning goes on, but not for the weeks that a slow leak's warning may last.
      - alert: ForeshockFailureImminent
        expr: |
          max without (cause) (
            incident:foreshock_warning_urgent:max
            or incident:foreshock_warning:max
              and on (cluster, k8s_cluster_name, namespace, workload, entity) ALERTS{alertname="ForeshockFailureImminent", alertstate="firing"}
              and on (cluster, k8s_cluster_name, namespace, workload, entity) max_over_time(incident:foreshock_warning_urgent:max[30m])
          )
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A JVM or container is failing its users, or will be within about an hour.
          description: >-
            {{ $entity := printf "{cluster=%q,k8s_cluster_name=%q,namespace=%q,workload=%q,entity=%q}" $labels.cluster $labels.k8s_cluster_name $labels.namespace $labels.workload $labels.entity -}}
            {{ with $labels.entity }}{{ . }} of {{ end }}{{ $labels.workload }}{{ with $labels.cluster }} in {{ . }}{{ end }} has a
            {{ range printf "topk(1, incident:foreshock_warning:max%s)" $entity | query }}{{ .Labels.cause }} {{ end }}warning.
            {{- range printf "bottomk(1, entity:foreshock_exhaustion_seconds:min%s)" $entity | query }}
            It runs out of {{ .Labels.resource }} in about {{ .Value | humanizeDuration }}.{{ end }}
          dashboard_url: http://localhost:3000/d/foreshock-workload?{{ with $labels.k8s_cluster_name }}var-cluster={{ . | urlquery }}&{{ end }}var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: >-
            https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#
            {{- range printf "topk(1, incident:foreshock_warning:max{cluster=%q,k8s_cluster_name=%q,namespace=%q,workload=%q,entity=%q})" $labels.cluster $labels.k8s_cluster_name $labels.namespace $labels.workload $labels.entity | query }}{{ .Labels.cause }}{{ end }}

      # An HPA ignores a gap of up to 10%, and so does this.
      - alert: ForeshockUnderProvisioned
        expr: workload:foreshock_replicas_recommended:max > 1.1 * workload:foreshock_replicas_current:max
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A workload has fewer replicas than it needs.
          description: "{{ $labels.workload }}{{ with $labels.cluster }} in {{ . }}{{ end }} needs {{ $value }} replicas, and has had too few for 15 minutes."
          dashboard_url: http://localhost:3000/d/foreshock-workload?{{ with $labels.k8s_cluster_name }}var-cluster={{ . | urlquery }}&{{ end }}var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshockunderprovisioned

      - alert: ForeshockNodeOverutilized
        expr: |
          max by (cluster, k8s_cluster_name, node, resource) (
            label_replace(label_replace(
              label_join(foreshock_node_overutilized, "collector", "/", "cluster", "namespace", "pod"),
              "cluster", "$1", "k8s_cluster_name", "(.+)"), "node", "$1", "entity", "(.*)")
          ) == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A node has little room left.
          description: "{{ $labels.node }} has been short of {{ $labels.resource }} for 15 minutes."
          dashboard_url: http://localhost:3000/d/foreshock-fleet{{ with $labels.k8s_cluster_name }}?var-cluster={{ . | urlquery }}{{ end }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknodeoverutilized

      # Only a person can make a JVM readable, and kube-prometheus-stack mutes info.
      - alert: ForeshockNotScoring
        expr: workload:foreshock_entity_state:count{state=~"unreadable_.*"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Foreshock cannot score part of a workload.
          description: "The state of {{ $value }} of {{ $labels.workload }}'s entities is {{ $labels.state }}."
          dashboard_url: http://localhost:3000/d/foreshock-workload?{{ with $labels.k8s_cluster_name }}var-cluster={{ . | urlquery }}&{{ end }}var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
          runbook_url: https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#foreshocknotscoring

      # These states are often meant. A target that is down has an alert of its own.
      - alert: ForeshockNotScoring
        expr: workload:foreshock_entity_state:count{state!~"scoring|learning|filling_window|unreadable_.*|down"}
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Foreshock cannot score part of a workload.
          description: "The state of {{ $value }} of {{ $labels.workload }}'s entities is {{ $labels.state }}."
          dashboard_url: http://localhost:3000/d/foreshock-workload?{{ with $labels.k8s_cluster_name }}var-cluster={{ . | urlquery }}&{{ end }}var-namespace={{ $labels.namespace | urlquery }}&var-workload={{ $labels.workload | urlquery }}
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
          and on (cluster, job, instance) otelcol_foreshock_entities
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
