{{- if .Values.admission.enabled -}}
{{- $name := printf "%s-admission" (include "goodput.name" .) -}}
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
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  selector: {{- include "goodput.operatorSelector" . | nindent 4 }}
  ports:
    - {name: admission, port: 443, targetPort: admission}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
webhooks:
  - name: admission.goodput.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # With the operator down, pods are made without the gate.
    failurePolicy: Ignore
    timeoutSeconds: 2
    # A later webhook may add the GPU request.
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchLabels: {goodput.dev/admission: enabled}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    clientConfig:
      caBundle: {{ get $tls "ca.crt" }}
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, path: /gate}
  - name: kueue.admission.goodput.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 2
    # Kueue's own webhook may add the queue's name.
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchLabels: {goodput.dev/admission: enabled}
    rules:
      {{- range $group, $kinds := include "goodput.gatedKinds" . | fromYaml }}
      - {apiGroups: [{{ $group }}], apiVersions: ["*"], resources: {{ toJson $kinds }}, operations: [CREATE]}
      {{- end }}
    clientConfig:
      caBundle: {{ get $tls "ca.crt" }}
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, path: /gate}
{{- end }}
