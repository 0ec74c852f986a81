{{- /*
Takes our taints, conditions, annotations, gates and Leases away on uninstall. It runs after the operator
has lost its rights, so that nothing puts them back, and therefore brings rights of its own. They do
not depend on `permissions`, which may have been wider when the marks were made.
*/ -}}
{{- $name := printf "%s-cleanup" (include "goodput.name" .) -}}
{{- $leases := list "goodput-operator" (printf "%s-scheduler" (include "goodput.name" .)) -}}
{{- define "goodput.cleanupMetadata" -}}
name: {{ include "goodput.name" . }}-cleanup
labels: {{- include "goodput.labels" . | nindent 2 }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}
{{- if dig "cleanup" "enabled" true .Values.AsMap -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "goodput.cleanupMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "goodput.cleanupMetadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, patch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  {{- range $group, $kinds := include "goodput.gatedKinds" . | fromYaml }}
  - apiGroups: [{{ $group }}]
    resources: {{ toJson $kinds }}
    verbs: [get, list, patch]
  {{- end }}
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, patch]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [get, list, patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments, machinesets, machinepools]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: {{ toJson $leases }}
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "goodput.cleanupMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "goodput.cleanupMetadata" . | nindent 2 }}
    helm.sh/hook-weight: "1"
spec:
  # Argo CD ignores the weight here, so the first pod may start before it has its rights.
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "goodput.selector" . | nindent 8 }}
        app.kubernetes.io/component: cleanup
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "goodput.pod" . | nindent 6 }}
      containers:
        - name: cleanup
          {{- include "goodput.container" . | nindent 10 }}
          command: [goodput-operator]
          args:
            - --cleanup
            - --namespace={{ .Release.Namespace }}
            {{- range $leases }}
            - --cleanup-lease={{ . }}
            {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
{{- end }}
