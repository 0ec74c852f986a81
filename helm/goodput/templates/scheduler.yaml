{{- define "goodput.schedulerMetadata" -}}
name: {{ include "goodput.name" . }}-scheduler
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "goodput.labels" . | nindent 2 }}
{{- end -}}
{{- define "goodput.schedulerConfig" -}}
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection:
  resourceName: {{ include "goodput.name" . }}-scheduler
  resourceNamespace: {{ .Release.Namespace | quote }}
percentageOfNodesToScore: 100
profiles:
  - schedulerName: {{ quote .Values.scheduler.name }}
extenders:
  - urlPrefix: http://127.0.0.1:8888
    filterVerb: filter
    prioritizeVerb: prioritize
    weight: {{ int .Values.scheduler.weight }}
    nodeCacheCapable: true
    ignorable: true
    httpTimeout: 1s
{{- end -}}
{{- if .Values.scheduler.enabled -}}
{{- $name := printf "%s-scheduler" (include "goodput.name" .) -}}
{{- $account := dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace | toJson -}}
{{- $image := .Values.scheduler.image -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "goodput.schedulerMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
rules:
  - {apiGroups: [goodput.dev], resources: [gpupools, nodereports, storagetiers], verbs: [list, watch]}
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [list, watch]
{{- range $role := list $name "system:kube-scheduler" "system:volume-scheduler" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ eq $role $name | ternary $name (print $name ":" $role) | quote }}
  labels: {{- include "goodput.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $role }}}
subjects: [{{ $account }}]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "goodput.schedulerMetadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "goodput.schedulerMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: [{{ $account }}]
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "goodput.schedulerMetadata" . | nindent 2 }}
data:
  config.yaml: | {{- include "goodput.schedulerConfig" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "goodput.schedulerMetadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "goodput.selector" . | nindent 6 }}
      app.kubernetes.io/component: scheduler
  template:
    metadata:
      labels:
        {{- include "goodput.selector" . | nindent 8 }}
        app.kubernetes.io/component: scheduler
      annotations:
        goodput.dev/config-checksum: {{ include "goodput.schedulerConfig" . | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "goodput.pod" . | nindent 6 }}
      containers:
        - name: scheduler
          image: {{ printf "%s:%s" $image.repository ($image.tag | default (regexFind "^v[0-9.]+" .Capabilities.KubeVersion.Version)) | quote }}
          securityContext:
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          command: [kube-scheduler]
          args: [--config=/etc/goodput/scheduler/config.yaml, --secure-port=0]
          resources: {{- toYaml .Values.scheduler.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/goodput/scheduler, readOnly: true}
        - name: extender
          {{- include "goodput.container" . | nindent 10 }}
          command: [goodput-operator]
          args: ["--extender-listen=127.0.0.1:8888", --log-level={{ .Values.logLevel }}]
          resources: {{- toYaml .Values.resources | nindent 12 }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
{{- end }}
