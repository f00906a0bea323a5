# A JVM with Foreshock beside it, for Kubernetes 1.29 or later. Put in your two
# images. Each pod learns by itself, and starts again when it is replaced.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop, foreshock: sidecar}
    spec:
      # Foreshock finds the JVM among the pod's processes, and reads it as the same user and group.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        # A JVM publishes its counters only if its image's /etc/passwd has its user.
        # This is nobody, which most images have. If yours has a user of its own, use that.
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shop
          image: shop:1.0
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: K8S_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext: &restricted
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp} # the JVM publishes its counters here
      initContainers:
        - name: foreshock
          image: foreshock:0.1.0
          restartPolicy: Always # a sidecar: it runs for as long as the pod does
          args: [--config, /etc/foreshock/config.yaml]
          ports:
            - {name: foreshock, containerPort: 9464}
            - {name: foreshock-self, containerPort: 8888}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext: *restricted
          volumeMounts:
            - {name: foreshock-config, mountPath: /etc/foreshock, readOnly: true}
            - {name: foreshock-models, mountPath: /var/lib/foreshock}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: foreshock-models, emptyDir: {}}
        - {name: foreshock-config, configMap: {name: foreshock-sidecar}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: foreshock-sidecar
data:
  config.yaml: |
    receivers:
      foreshock_jvm:
    connectors:
      foreshock:
        models: {directory: /var/lib/foreshock/models}
    exporters:
      foreshock_prometheus:
        endpoint: 0.0.0.0:9464
        status: {endpoint: "localhost:9465"} # kubectl port-forward POD 9465
    service:
      telemetry:
        metrics:
          readers:
            - pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}
      pipelines:
        metrics/in: {receivers: [foreshock_jvm], exporters: [foreshock]}
        metrics/out: {receivers: [foreshock], exporters: [foreshock_prometheus]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: foreshock-sidecar
  labels: {release: kube-prometheus-stack} # the name of your stack's release
spec:
  selector:
    matchLabels: {foreshock: sidecar}
  podMetricsEndpoints:
    - {port: foreshock, interval: 15s}
    - {port: foreshock-self, interval: 15s}
