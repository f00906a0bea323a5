# Values for the prometheus-adapter Helm chart. Without the chart, the same list
# goes under externalRules in the adapter's config.
rules:
  external:
    - seriesQuery: foreshock_replicas_recommended{k8s_namespace_name!=""}
      resources:
        overrides:
          k8s_namespace_name: {resource: namespace}
      # The HPA adds up every series that it is given, so two gateways would
      # double the count. With no series it reports an error and holds the count.
      metricsQuery: max by (k8s_namespace_name, workload) (<<.Series>>{<<.LabelMatchers>>})
