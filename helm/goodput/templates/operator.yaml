{{- $prometheus := .Values.telemetry.prometheus -}}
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
            {{- with .Values.taintKey }}
            - {{ print "--taint-key=" . | quote }}
            {{- end }}
            {{- if $prometheus.url }}
            - {{ print "--prometheus-url=" $prometheus.url | quote }}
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
            {{- range $exporter := .Values.telemetry.exporters }}
            {{- with $exporter }}
            - {{ printf "--scrape=%s/%s:%d" .namespace .selector (int .port) | quote }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- if .Values.agent.enabled }}
            - --scrape={{ .Release.Namespace }}/app.kubernetes.io/instance={{ .Release.Name }},app.kubernetes.io/component=agent:{{ int .Values.agent.port }}
            {{- end }}
            {{- if .Values.admission.enabled }}
            - --admission-listen=:{{ int .Values.admission.port }}
            - --admission-cert-file=/etc/goodput/admission/tls.crt
            - --admission-key-file=/etc/goodput/admission/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            {{- if .Values.admission.enabled }}
            - {name: admission, containerPort: {{ int .Values.admission.port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            {{- if .Values.admission.enabled }}
            - {name: admission, mountPath: /etc/goodput/admission, readOnly: true}
            {{- end }}
            {{- if or $prometheus.tokenSecret $prometheus.caSecret }}
            - {name: prometheus, mountPath: /etc/goodput/prometheus, readOnly: true}
            {{- end }}
      volumes:
        {{- if .Values.admission.enabled }}
        - {name: admission, secret: {secretName: {{ include "goodput.name" . }}-admission}}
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
