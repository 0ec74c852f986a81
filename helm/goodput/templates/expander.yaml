{{- if .Values.expander.enabled -}}
{{- $name := printf "%s-expander" (include "goodput.name" .) -}}
{{- /* The operator publishes the CA, but Helm would remove one that chart 0.1.0 had written. */ -}}
{{- $ca := include "goodput.certificates" . | fromYaml | dig "expander" "inherited" "ca.crt" "" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Values.expander.autoscalerNamespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
{{- with $ca }}
data:
  ca.crt: {{ b64dec . | quote }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Values.expander.autoscalerNamespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ .Values.expander.autoscalerNamespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "goodput.name" . }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  selector: {{- include "goodput.operatorSelector" . | nindent 4 }}
  ports:
    - {name: expander, port: 443, targetPort: expander}
{{- end }}
