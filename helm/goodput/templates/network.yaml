{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "goodput.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "goodput.operatorSelector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: metrics}]
      from: {{- toYaml .Values.networkPolicy.metricsFrom | nindent 8 }}
    {{- if .Values.admission.enabled }}
    # No selector can name the API server.
    - ports: [{port: admission}]
    {{- end }}
    {{- if .Values.expander.enabled }}
    - ports: [{port: expander}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.expander.autoscalerNamespace }}}
    {{- end }}
{{- if .Values.agent.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "goodput.name" . }}-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "goodput.agentSelector" . | nindent 6 }}
  # The agent calls nobody.
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: {{ int .Values.agent.port }}}]
      from:
        - podSelector:
            matchLabels: {{- include "goodput.operatorSelector" . | nindent 14 }}
        {{- toYaml .Values.networkPolicy.metricsFrom | nindent 8 }}
{{- end }}
{{- end }}
