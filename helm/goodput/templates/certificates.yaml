{{- $servers := include "goodput.certificates" . | fromYaml -}}
{{- with include "goodput.ownSecret" . }}
---
# The operator fills it. It exists beforehand because RBAC cannot limit a create by name.
apiVersion: v1
kind: Secret
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "goodput.labels" $ | nindent 4 }}
type: Opaque
{{- end }}

{{- range $server := $servers }}
{{- with $server.inherited }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $server.secret }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "goodput.labels" $ | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- $issuer := dig "certManager" "issuerRef" dict .Values.AsMap }}
{{- $issued := printf "%s-issued" (include "goodput.name" .) }}
{{- if and $issuer (has (dict "secret" $issued) (values $servers)) }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "goodput.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  secretName: {{ $issued }}
  dnsNames: {{ include "goodput.hosts" . }}
  usages: [digital signature, key encipherment, server auth]
  issuerRef: {{ toJson $issuer }}
{{- end }}
