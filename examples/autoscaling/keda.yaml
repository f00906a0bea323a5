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
        serverAddress: http://prometheus.monitoring.svc:9090
        query: max by (k8s_namespace_name, workload) (foreshock_replicas_recommended{k8s_namespace_name="shop", workload="checkout"})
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
