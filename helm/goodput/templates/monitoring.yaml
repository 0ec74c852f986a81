{{- define "goodput.monitoringMetadata" -}}
{{- $top := index . 0 }}
{{- $settings := index . 1 -}}
namespace: {{ $top.Release.Namespace | quote }}
labels: {{- merge (dict) ($settings.labels | default dict) (include "goodput.labels" $top | fromYaml) | toYaml | nindent 2 }}
{{- with $settings.annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- $on := dict }}
{{- range $key, $kind := dict "serviceMonitor" "ServiceMonitor" "alerts" "PrometheusRule" }}
{{- $enabled := (get $.Values.monitoring $key).enabled }}
{{- $installed := $.Capabilities.APIVersions.Has (print "monitoring.coreos.com/v1/" $kind) }}
{{- $_ := eq (toString $enabled) "auto" | ternary $installed $enabled | set $on $key }}
{{- end }}

{{- if $on.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "goodput.name" . }}
  {{- include "goodput.monitoringMetadata" (list . .Values.monitoring.serviceMonitor) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "goodput.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.monitoring.serviceMonitor.interval }}
      # A workload's series keep its namespace, so that its alerts reach its owners.
      honorLabels: true
{{- end }}

{{- if $on.alerts }}
{{- $group := first (.Files.Get "alerts/rules.yaml" | fromYaml).groups }}
{{- $unknown := .Values.monitoring.alerts.without | default list }}
{{- $rules := list }}
{{- range $group.rules }}
{{- $annotations := .annotations }}
{{- with $.Values.monitoring.alerts.runbookBaseURL }}
{{- $_ := print (trimSuffix "/" .) "/" $annotations.runbook_url | set $annotations "runbook_url" }}
{{- end }}
{{- if has .alert $unknown }}
{{- $unknown = without $unknown .alert }}
{{- else }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
{{- with $unknown }}
{{- fail (print "monitoring.alerts.without: there is no alert named " (join ", " .)) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "goodput.name" . }}
  {{- include "goodput.monitoringMetadata" (list . .Values.monitoring.alerts) | nindent 2 }}
spec:
  groups: {{- set $group "rules" $rules | list | toYaml | nindent 4 }}
{{- end }}

{{- if .Values.monitoring.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "goodput.name" $ }}-{{ base $path | trimSuffix ".json" }}-dashboard
  {{- include "goodput.monitoringMetadata" (list $ $.Values.monitoring.dashboards) | nindent 2 }}
data:
  {{- /* The sidecar puts every chart's files in one folder. */}}
  goodput-{{ base $path }}: {{ $.Files.Get $path | quote }}
{{- end }}
{{- end }}
