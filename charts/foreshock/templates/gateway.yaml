apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "foreshock.config" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
spec:
  # One collector must see all of a workload's replicas, and only one may hold the volume.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "foreshock.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "foreshock.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "foreshock.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      containers:
        - name: foreshock
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args: [--config, /etc/foreshock/config.yaml]
          env: {{ toJson .Values.env }}
          ports:
            {{- range $name, $port := include "foreshock.ports" . | fromYaml }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /, port: metrics}
          livenessProbe:
            httpGet: {path: /, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/foreshock, readOnly: true}
            - {name: models, mountPath: /var/lib/foreshock}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "foreshock.name" . }}
        - name: models
          {{- if .Values.models.persistent }}
          persistentVolumeClaim:
            claimName: {{ include "foreshock.name" . }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "foreshock.selector" . | nindent 4 }}
  ports:
    {{- range $name, $port := include "foreshock.ports" . | fromYaml }}
    - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
    {{- end }}
{{- if .Values.models.persistent }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.models.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.models.size }}
{{- end }}
