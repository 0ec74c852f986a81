{{- $agent := .Values.agent -}}
{{- if $agent.enabled -}}
{{- $root := or $agent.smart $agent.mountStatistics (and $agent.probes.paths $agent.probes.asRoot) -}}
{{- $hostPaths := dict "proc" "/proc" "sys" "/sys" -}}
{{- if $agent.smart }}{{ $_ := set $hostPaths "dev" "/dev" }}{{ end -}}
{{- /* A bind mount of a probed path itself would stay dead after the host has remounted it. */ -}}
{{- if $agent.probes.paths }}{{ $_ := set $hostPaths "root" "/" }}{{ end -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "goodput.name" . }}-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "goodput.agentSelector" . | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {{- include "goodput.agentSelector" . | nindent 8 }}
      {{- with $agent.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostNetwork: {{ $agent.hostNetwork }}
      # It must stay on a tainted node to see it recover.
      tolerations: [{operator: Exists}]
      {{- range $key := list "priorityClassName" "nodeSelector" "affinity" }}
      {{- with get $agent $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and $agent.nvml.enabled $agent.nvml.runtimeClassName }}
      runtimeClassName: {{ quote $agent.nvml.runtimeClassName }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: {{ not $root }}
        runAsUser: {{ if $root }}0{{ else }}65532{{ end }}
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          {{- $container := include "goodput.container" . | fromYaml }}
          {{- if $agent.smart }}
          {{- $_ := set $container "securityContext" (dict "privileged" true "readOnlyRootFilesystem" true) }}
          {{- else if and $agent.probes.paths $agent.probes.asRoot }}
          {{- $_ := set $container.securityContext.capabilities "add" (list "DAC_READ_SEARCH") }}
          {{- end }}
          {{- toYaml $container | nindent 10 }}
          command: [goodput-agent]
          args:
            - --listen=:{{ int $agent.port }}
            {{- range $name, $_ := $hostPaths }}
            - --{{ $name }}=/host/{{ $name }}
            {{- end }}
            {{- range $agent.probes.paths }}
            - {{ print "--probe=" . | quote }}
            {{- end }}
            {{- if not $agent.smart }}
            - --disable=smart,xids
            {{- end }}
            {{- if not $agent.hostNetwork }}
            - --disable=ethtool
            {{- end }}
            {{- if not $agent.mountStatistics }}
            - --disable=mountstats,fuse
            {{- end }}
            {{- if not $agent.nvml.enabled }}
            - --disable=nvml,nvml_pcie
            {{- end }}
            {{- range $agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if $agent.nvml.enabled }}
          # NVIDIA's runtime then adds the library and the devices, without allocating a GPU.
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
          {{- end }}
          ports:
            - {name: metrics, containerPort: {{ int $agent.port }}}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          resources: {{- toYaml $agent.resources | nindent 12 }}
          volumeMounts:
            {{- range $name, $_ := $hostPaths }}
            - name: {{ $name }}
              mountPath: /host/{{ $name }}
              readOnly: true
              {{- if or (eq $name "root") (and (eq $name "sys") $agent.mountStatistics) }}
              mountPropagation: HostToContainer
              {{- end }}
            {{- end }}
      volumes:
        {{- range $name, $path := $hostPaths }}
        - {name: {{ $name }}, hostPath: {path: {{ $path }}}}
        {{- end }}
{{- end }}
