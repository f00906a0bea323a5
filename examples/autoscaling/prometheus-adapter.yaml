# Values for the prometheus-adapter Helm chart. Without the chart, the same list
# goes under externalRules in the adapter's config.
prometheus:
  url: http://prometheus-operated.monitoring
  port: 9090
rules:
  external:
    - seriesQuery: foreshock_replicas_recommended{k8s_namespace_name!=""}
      resources:
        overrides:
          k8s_namespace_name: {resource: namespace}
      # The HPA adds up every series that it is given, so two gateways would
      # double the count. With no series it reports an error and holds the count.
      # Where several clusters have a workload, add k8s_cluster_name to its HPA's
      # selector. Until then there is no series, and never another cluster's.
      metricsQuery: |
        max by (k8s_namespace_name, workload) (<<.Series>>{<<.LabelMatchers>>})
        and count by (k8s_namespace_name, workload) (
          count by (cluster, k8s_namespace_name, workload) (label_replace(label_join(
            foreshock_replicas_reason{<<.LabelMatchers>>},
            "collector", "", "cluster"), "cluster", "$1", "k8s_cluster_name", "(.+)"))
        ) == 1
