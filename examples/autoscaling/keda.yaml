# Scales the Deployment shop/checkout to Foreshock's advice with KEDA, in place
# of hpa.yaml and prometheus-adapter.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: checkout
  namespace: shop
spec:
  scaleTargetRef:
    name: checkout
  minReplicaCount: 2
  maxReplicaCount: 100
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # Where several clusters have this workload, add k8s_cluster_name="NAME" to
        # both selectors. Until then there is no value, and never another cluster's.
        query: |
          max by (k8s_namespace_name, workload) (foreshock_replicas_recommended{k8s_namespace_name="shop", workload="checkout"})
          and count by (k8s_namespace_name, workload) (
            count by (cluster, k8s_namespace_name, workload) (label_replace(label_join(
              foreshock_replicas_reason{k8s_namespace_name="shop", workload="checkout"},
              "collector", "", "cluster"), "cluster", "$1", "k8s_cluster_name", "(.+)"))
          ) == 1
        threshold: "1"
        # Otherwise no advice is read as 0. This makes it an error, which holds the count.
        ignoreNullValues: "false"
  advanced:
    horizontalPodAutoscalerConfig:
      # Foreshock has already waited before advising less, and a window here
      # would add to that. Nor should growth be rationed.
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 0
        scaleUp:
          stabilizationWindowSeconds: 0
          policies:
            - type: Pods
              value: 100
              periodSeconds: 15
