image:
  # No image is published: build one from the Dockerfile and name it here.
  repository: goodput
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# With none of these the operator writes only its own resources and Events.
permissions:
  # Taints and conditions on Nodes, for a NodeHealthPolicy in Enforce mode.
  taint: false
  # Resizing node groups, for a PoolAutoscaler in Enforce mode.
  scale: false
  # Evicting pods, to empty a node.
  evict: false

telemetry:
  # Pods to scrape, unless prometheus.url is set. Add entries, or set one to null to drop it.
  # Whoever can create a matching pod speaks for its node, so name the namespace in a shared cluster.
  exporters:
    node:
      namespace: "*"
      selector: app.kubernetes.io/name=prometheus-node-exporter
      port: 9100
    gpu:
      namespace: "*"
      selector: app=nvidia-dcgm-exporter
      port: 9400
  prometheus:
    # Prometheus, or anything with its query API.
    url: ""
    # Sent as X-Scope-OrgID.
    tenant: ""
    # The label that names a series' node, where the usual ones do not.
    nodeLabel: ""
    # Secrets in the release's namespace, with the keys `token` and `ca.crt`.
    tokenSecret: ""
    caSecret: ""

# The time between samples. Smoothing and staleness are multiples of it.
interval: 15s
# Empty for the default, which Cluster Autoscaler knows to leave out of its node templates.
taintKey: ""
# How long a dead leader goes unreplaced.
leaseDuration: 15s
logLevel: info
extraArgs: []

replicas: 2
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
