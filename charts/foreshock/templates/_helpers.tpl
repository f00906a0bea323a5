{{/* The name always holds "foreshock", by which the rules know its scrape job. */}}
{{- define "foreshock.name" -}}
{{- if contains "foreshock" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-foreshock{{ end }}
{{- end }}

{{- define "foreshock.selector" -}}
app.kubernetes.io/name: foreshock
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Ends in the labels, so that more can follow. */}}
{{- define "foreshock.metadata" -}}
name: {{ include "foreshock.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "foreshock.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The ports that the Service offers. The status page's is not among them. */}}
{{- define "foreshock.ports" -}}
metrics: 9464
telemetry: 8888
{{- if .Values.otlp.enabled }}
otlp-grpc: 4317
otlp-http: 4318
{{- end }}
{{- end }}
