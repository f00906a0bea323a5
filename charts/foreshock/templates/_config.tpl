{{- define "foreshock.config" -}}
{{- mergeOverwrite (include "foreshock.baseConfig" . | fromYaml) (deepCopy .Values.config) | toYaml }}
{{- end }}

{{- define "foreshock.baseConfig" -}}
{{- if not (or .Values.otlp.enabled .Values.prometheus.url) }}
{{- fail "Foreshock would have no input; set prometheus.url or otlp.enabled" }}
{{- end }}
receivers:
  {{- with .Values.prometheus.url }}
  foreshock_promql:
    endpoint: {{ quote . }}
  {{- end }}
  {{- if .Values.otlp.enabled }}
  otlp:
    protocols:
      grpc: {endpoint: "0.0.0.0:4317"}
      http: {endpoint: "0.0.0.0:4318"}
  {{- end }}
processors:
  memory_limiter:
    check_interval: 1s
    limit_percentage: 85
    spike_limit_percentage: 15
connectors:
  foreshock:
    models:
      directory: /var/lib/foreshock/models
    replicas:
      sees_all: true
exporters:
  foreshock_prometheus:
    endpoint: 0.0.0.0:9464
    status:
      enabled: {{ .Values.statusPage.enabled }}
      endpoint: localhost:9465
service:
  telemetry:
    metrics:
      readers:
        - pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}
  pipelines:
    metrics/in:
      receivers:
        {{- if .Values.prometheus.url }}
        - foreshock_promql
        {{- end }}
        {{- if .Values.otlp.enabled }}
        - otlp
        {{- end }}
      processors: [memory_limiter]
      exporters: [foreshock]
    metrics/out:
      receivers: [foreshock]
      exporters: [foreshock_prometheus]
{{- end }}
