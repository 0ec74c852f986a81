{{- if .Values.admission.enabled -}}
{{- $name := printf "%s-admission" (include "goodput.name" .) -}}
{{- /* The operator publishes the CA, but Helm would remove one that chart 0.1.0 had written. */ -}}
{{- $ca := include "goodput.certificates" . | fromYaml | dig "admission" "inherited" "ca.crt" "" -}}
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
      {{- with $ca }}
      caBundle: {{ . }}
      {{- end }}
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
      {{- with $ca }}
      caBundle: {{ . }}
      {{- end }}
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, path: /gate}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "goodput.name" . }}, namespace: {{ .Release.Namespace | quote }}}
---
# RBAC cannot limit a patch to one field, and a webhook with other rules could read any Secret.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: ["*"]
        resources: [mutatingwebhookconfigurations]
        resourceNames: [{{ $name }}]
        operations: [UPDATE]
  matchConditions:
    - name: operator
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ include "goodput.name" . }}"
  variables:
    - name: versions
      expression: >-
        [object, oldObject].map(version, version.?webhooks.orValue([]).map(webhook, [
          {{- range list "name" "clientConfig.?service" "clientConfig.?url" "rules" "namespaceSelector" "objectSelector" "matchConditions" "matchPolicy" "failurePolicy" "timeoutSeconds" "reinvocationPolicy" "sideEffects" "admissionReviewVersions" }}
          dyn(webhook.?{{ . }}),
          {{- end }}
        ]))
  validations:
    - expression: variables.versions[0] == variables.versions[1]
      message: The operator may change nothing in its webhooks but their caBundle.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
