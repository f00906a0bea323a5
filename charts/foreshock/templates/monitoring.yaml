{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
    {{- range $key, $value := $monitoring.labels }}
    {{ $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "foreshock.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ $monitoring.interval }}}
    - {port: telemetry, interval: {{ $monitoring.interval }}}
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "foreshock.metadata" . | nindent 2 }}
    {{- range $key, $value := $monitoring.labels }}
    {{ $key }}: {{ quote $value }}
    {{- end }}
spec:
  {{- .Files.Get "files/rules.yaml" | replace "http://localhost:3000" (trimSuffix "/" $monitoring.grafanaURL) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "foreshock.name" . | trunc 52 }}-dashboards
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "foreshock.selector" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
