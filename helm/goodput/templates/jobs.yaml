{{- with .Values.jobs.namespace -}}
{{- if eq . $.Release.Namespace -}}
{{- fail "jobs.namespace must not be the release's own: a Job there could run as the operator" -}}
{{- end -}}
{{- $name := printf "%s-jobs" (include "goodput.name" $) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote . }}
  labels: {{- include "goodput.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote . }}
  labels: {{- include "goodput.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "goodput.name" $ }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
