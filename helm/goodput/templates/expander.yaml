{{- if .Values.expander.enabled -}}
{{- $name := printf "%s-expander" (include "goodput.name" .) -}}
{{- $tls := include "goodput.certificate" (list $name .Release.Namespace) | fromYaml -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml $tls | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Values.expander.autoscalerNamespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
data:
  ca.crt: {{ get $tls "ca.crt" | b64dec | quote }}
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
