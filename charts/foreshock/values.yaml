image:
  repository: foreshock # build it from the Dockerfile, and push it to your registry
  tag: "" # the chart's appVersion
  pullSecrets: []

prometheus:
  # A server to read from, such as http://prometheus-operated.monitoring:9090.
  url: ""

otlp:
  # Takes OTLP on ports 4317 and 4318, from anything that can reach the Service.
  enabled: true

# Merged over the Collector config in templates/_config.tpl.
config: {}

# More for the container, such as a Secret that the config names as ${env:TOKEN}.
env: []
volumes: []
volumeMounts: []

statusPage:
  # It listens on the pod's loopback only, so it takes `kubectl port-forward` to see it.
  enabled: true

models:
  # Without a volume that lasts, every restart learns from nothing.
  persistent: true
  size: 2Gi
  storageClass: ""

monitoring:
  # kube-prometheus-stack loads only what carries the name of its own release.
  labels:
    release: kube-prometheus-stack
  serviceMonitor: true
  interval: 15s
  rules: true
  dashboards: true
  # Where the links in alerts lead.
  grafanaURL: http://localhost:3000

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
