{{- define "goodput.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- /* Leaves room for a suffix within the 63 characters of a label. */ -}}
{{- $name | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "goodput.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "goodput.labels" -}}
{{ include "goodput.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "goodput.operatorSelector" -}}
{{ include "goodput.selector" . }}
app.kubernetes.io/component: operator
{{- end }}

{{- define "goodput.agentSelector" -}}
{{ include "goodput.selector" . }}
app.kubernetes.io/component: agent
{{- end }}

{{/* What every container has: the image, and no privileges. */}}
{{- define "goodput.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What the operator's pods share with the clean-up's. */}}
{{- define "goodput.pod" -}}
securityContext:
  runAsNonRoot: true
  {{- /* containerd refuses a group with no user. OpenShift assigns the user, and refuses ours. */}}
  {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
  runAsUser: 65532
  runAsGroup: 65532
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- /* These pods lift our taint, so it must never keep them from starting. */}}
{{- $taint := .Values.taintKey | default "status-taint.cluster-autoscaler.kubernetes.io/goodput-degraded" }}
{{- $ours := dict "key" $taint "operator" "Exists" "effect" "NoSchedule" }}
{{ dict "tolerations" (append (.Values.tolerations | default list) $ours) | toYaml }}
{{- range $key := list "priorityClassName" "nodeSelector" "affinity" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Where each enabled server's certificate comes from, as YAML by the server's name:
  secret     The Secret to mount. Without one, the operator makes its own certificate.
  inherited  The data of the Secret that chart 0.1.0 made, while it is in use. Its CA has no key, and
             Cluster Autoscaler reads a CA only when it starts, so an upgrade keeps that certificate.
*/}}
{{- define "goodput.certificates" -}}
{{- range $server := list "admission" "expander" }}
{{- $values := get $.Values $server }}
{{- if $values.enabled }}
{{- $name := printf "%s-%s" (include "goodput.name" $) $server }}
{{- $secret := $values.tlsSecret | default "" }}
{{- if and (not $secret) (dig "certManager" "issuerRef" dict $.Values.AsMap) }}
{{- $secret = printf "%s-issued" (include "goodput.name" $) }}
{{- end }}
{{- $found := lookup "v1" "Secret" $.Release.Namespace $name }}
{{- $owner := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $found }}
{{- if and (eq $owner $.Release.Name) (has $secret (list "" $name)) }}
{{ $server }}: {secret: {{ quote $name }}, inherited: {{ toJson $found.data }}}
{{- else }}
{{ $server }}: {secret: {{ quote $secret }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* The Secret in which the operator keeps its own certificate. Empty if no server needs that. */}}
{{- define "goodput.ownSecret" -}}
{{- if has (dict "secret" "") (include "goodput.certificates" . | fromYaml | values) -}}
{{ include "goodput.name" . }}-tls
{{- end -}}
{{- end }}

{{/* The names in a certificate, as a JSON list. It has both, so enabling a server needs no new one. */}}
{{- define "goodput.hosts" -}}
{{- $host := printf "%s-%%s.%s.svc" (include "goodput.name" .) .Release.Namespace -}}
{{- list (printf $host "admission") (printf $host "expander") | toJson -}}
{{- end }}

{{/* The operator's rules for the exporters, as a JSON list. */}}
{{- define "goodput.exporterRules" -}}
{{- $rules := list -}}
{{- range $exporter := values (.Values.telemetry.exporters | default dict) | compact -}}
{{- $scheme := $exporter.https | default false | ternary "https://" "" -}}
{{- range kindIs "slice" $exporter.selector | ternary $exporter.selector (list $exporter.selector) -}}
{{- $rules = append $rules (printf "%s%s/%s:%d" $scheme (join "," $exporter.namespace) . (int $exporter.port)) -}}
{{- end -}}
{{- end -}}
{{- sortAlpha $rules | toJson -}}
{{- end }}

{{- define "goodput.agentRule" -}}
{{ .Release.Namespace }}/app.kubernetes.io/instance={{ .Release.Name }},app.kubernetes.io/component=agent:{{ int .Values.agent.port }}
{{- end }}

{{/* The kinds of job that Kueue queues and the webhook gates, by API group. */}}
{{- define "goodput.gatedKinds" -}}
batch: [jobs]
jobset.x-k8s.io: [jobsets]
kubeflow.org: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
ray.io: [rayjobs]
trainer.kubeflow.org: [trainjobs]
workload.codeflare.dev: [appwrappers]
{{- end }}
