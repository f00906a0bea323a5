# Scales the Deployment shop/checkout to Foreshock's advice. It needs
# prometheus-adapter with the rule in prometheus-adapter.yaml.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: checkout
  namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: checkout
  minReplicas: 2
  maxReplicas: 100
  metrics:
    - type: External
      external:
        metric:
          name: foreshock_replicas_recommended
          selector:
            matchLabels:
              workload: checkout
              # k8s_cluster_name: prod # where several clusters have this workload
        # One replica per unit of the metric. With type Value the count would be
        # multiplied by the advice on every cycle.
        target:
          type: AverageValue
          averageValue: "1"
  # Foreshock has already waited before advising less, and a window here would
  # add to that. Nor should growth be rationed.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 0
    scaleUp:
      stabilizationWindowSeconds: 0
      policies:
        - type: Pods
          value: 100
          periodSeconds: 15
