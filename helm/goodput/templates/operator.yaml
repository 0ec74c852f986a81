{{- $prometheus := .Values.telemetry.prometheus -}}
{{- $exporters := include "goodput.exporterRules" . | fromJsonArray -}}
{{- $https := .Values.telemetry.https -}}
{{- if and $https.caSecret $https.insecureSkipVerify -}}
{{- fail "telemetry.https: set caSecret or insecureSkipVerify, not both" -}}
{{- end -}}
{{- /* Secrets that are mounted whole, by their folder under /etc/goodput. */ -}}
{{- $secrets := dict "cluster-api" .Values.clusterAPI.kubeconfigSecret "external-grpc" .Values.externalGRPC.tlsSecret "scrape-ca" $https.caSecret "scrape-token" $https.tokenSecret -}}
{{- $certificates := include "goodput.certificates" . | fromYaml -}}
{{- range $server, $certificate := $certificates -}}
{{- $_ := set $secrets $server $certificate.secret -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "goodput.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "goodput.operatorSelector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "goodput.operatorSelector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "goodput.name" . }}
      {{- include "goodput.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "goodput.operatorSelector" . | nindent 14 }}
      containers:
        - name: operator
          {{- include "goodput.container" . | nindent 10 }}
          command: [goodput-operator]
          args:
            - --listen=:8080
            - --namespace={{ .Release.Namespace }}
            - --interval={{ .Values.interval }}
            - --lease-duration={{ .Values.leaseDuration }}
            - --log-level={{ .Values.logLevel }}
            - {{ print "--scheduler-name=" .Values.scheduler.name | quote }}
            {{- with .Values.taintKey }}
            - {{ print "--taint-key=" . | quote }}
            {{- end }}
            {{- with .Values.jobs.namespace }}
            - --job-namespace={{ . }}
            {{- end }}
            {{- with dig "prices" "openCostURL" "" .Values.AsMap }}
            - {{ print "--opencost-url=" . | quote }}
            {{- end }}
            {{- with dig "prices" "karpenterURL" "" .Values.AsMap }}
            - {{ print "--karpenter-url=" . | quote }}
            {{- end }}
            {{- if $prometheus.url }}
            - {{ print "--prometheus-url=" $prometheus.url | quote }}
            {{- with list $prometheus.matchers $prometheus.extraMatchers | compact }}
            - {{ print "--prometheus-matchers=" (join "," .) | quote }}
            {{- end }}
            {{- if not $prometheus.matchers }}
            {{- range append $exporters (include "goodput.agentRule" .) }}
            - {{ print "--prometheus-exporter=" . | quote }}
            {{- end }}
            {{- end }}
            {{- with $prometheus.tenant }}
            - {{ print "--prometheus-tenant=" . | quote }}
            {{- end }}
            {{- with $prometheus.nodeLabel }}
            - {{ print "--prometheus-node-label=" . | quote }}
            {{- end }}
            {{- if $prometheus.tokenSecret }}
            - --prometheus-token-file=/etc/goodput/prometheus/token
            {{- end }}
            {{- if $prometheus.caSecret }}
            - --prometheus-ca-file=/etc/goodput/prometheus/ca.crt
            {{- end }}
            {{- else }}
            {{- range $exporters }}
            - {{ print "--scrape=" . | quote }}
            {{- end }}
            {{- end }}
            {{- if $https.caSecret }}
            - --scrape-ca-file=/etc/goodput/scrape-ca/ca.crt
            {{- end }}
            {{- with $https.serverName }}
            - {{ print "--scrape-server-name=" . | quote }}
            {{- end }}
            {{- if $https.insecureSkipVerify }}
            - --scrape-insecure-skip-verify
            {{- end }}
            {{- if $https.tokenSecret }}
            - --scrape-token-file=/etc/goodput/scrape-token/token
            {{- end }}
            {{- if .Values.agent.enabled }}
            - --scrape={{ include "goodput.agentRule" . }}
            {{- end }}
            {{- if .Values.admission.enabled }}
            - --admission-listen=:{{ int .Values.admission.port }}
            - --admission-configuration={{ include "goodput.name" . }}-admission
            {{- end }}
            {{- if .Values.clusterAPI.kubeconfigSecret }}
            - --cluster-api-kubeconfig=/etc/goodput/cluster-api/value
            {{- end }}
            {{- if .Values.externalGRPC.tlsSecret }}
            - --external-grpc-ca-file=/etc/goodput/external-grpc/ca.crt
            - --external-grpc-cert-file=/etc/goodput/external-grpc/tls.crt
            - --external-grpc-key-file=/etc/goodput/external-grpc/tls.key
            {{- end }}
            {{- if .Values.expander.enabled }}
            - --expander-listen=:{{ int .Values.expander.port }}
            - --expander-configmap={{ .Values.expander.autoscalerNamespace }}/{{ include "goodput.name" . }}-expander
            {{- end }}
            {{- range $server, $certificate := $certificates }}
            {{- if $certificate.secret }}
            - --{{ $server }}-ca-file=/etc/goodput/{{ $server }}/ca.crt
            - --{{ $server }}-cert-file=/etc/goodput/{{ $server }}/tls.crt
            - --{{ $server }}-key-file=/etc/goodput/{{ $server }}/tls.key
            {{- end }}
            {{- end }}
            {{- with include "goodput.ownSecret" . }}
            - --certificate-secret={{ . }}
            {{- range include "goodput.hosts" $ | fromJsonArray }}
            - --certificate-host={{ . }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            {{- if .Values.admission.enabled }}
            - {name: admission, containerPort: {{ int .Values.admission.port }}}
            {{- end }}
            {{- if .Values.expander.enabled }}
            - {name: expander, containerPort: {{ int .Values.expander.port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            {{- range $folder, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $folder }}, mountPath: /etc/goodput/{{ $folder }}, readOnly: true}
            {{- end }}
            {{- end }}
            {{- if or $prometheus.tokenSecret $prometheus.caSecret }}
            - {name: prometheus, mountPath: /etc/goodput/prometheus, readOnly: true}
            {{- end }}
      volumes:
        {{- range $folder, $secret := $secrets }}
        {{- if $secret }}
        - {name: {{ $folder }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
        {{- end }}
        {{- if or $prometheus.tokenSecret $prometheus.caSecret }}
        - name: prometheus
          projected:
            sources:
              {{- with $prometheus.tokenSecret }}
              - secret: {name: {{ quote . }}, items: [{key: token, path: token}]}
              {{- end }}
              {{- with $prometheus.caSecret }}
              - secret: {name: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
              {{- end }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "goodput.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  selector: {{- include "goodput.operatorSelector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "goodput.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "goodput.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "goodput.operatorSelector" . | nindent 6 }}
