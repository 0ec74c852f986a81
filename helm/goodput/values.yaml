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
  # Resizing node groups and workloads, and lifting admission gates, in Enforce mode.
  scale: false
  # Evicting pods, to empty a node.
  evict: false

admission:
  # The webhook that gates GPU pods in namespaces labelled goodput.dev/admission=enabled.
  enabled: false
  port: 9443

clusterAPI:
  # For a separate management cluster: a Secret with a kubeconfig under the key `value`.
  kubeconfigSecret: ""

externalGRPC:
  # A Secret with ca.crt, tls.crt and tls.key, for mutual TLS. Without it the link is plaintext.
  tlsSecret: ""

expander:
  # Cluster Autoscaler's gRPC expander.
  enabled: false
  port: 9444
  # Where Cluster Autoscaler runs. A ConfigMap there gets the certificate that it must trust.
  autoscalerNamespace: kube-system

telemetry:
  # Pods to scrape, unless prometheus.url is set. Add entries, or set one to null to drop it.
  # Each speaks for its node, so keep tenants out of these namespaces. With the namespace "*",
  # only gcsfuse's series are believed.
  exporters:
    node:
      namespace: monitoring
      selector: app.kubernetes.io/name=prometheus-node-exporter
      port: 9100
    gpu:
      namespace: gpu-operator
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

# For watching Goodput itself. `auto` is on where the Prometheus Operator's CRD is installed.
monitoring:
  serviceMonitor:
    enabled: auto
    # Those that your Prometheus selects by, such as {release: kube-prometheus-stack}.
    labels: {}
    interval: 30s
  alerts:
    enabled: auto
    labels: {}
    # Alerts to leave out, by name.
    without: []
  # ConfigMaps for Grafana's sidecar.
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}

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

# The node agent. Its host mounts need a namespace at Pod Security's `privileged` level.
agent:
  enabled: true
  port: 9477
  # Each of the next five reads more, and needs more than an unprivileged user.
  # NVMe wear, media errors and throttle time. Runs the container privileged.
  smart: false
  # NIC pause and storm counters. Opens the port on the node itself.
  hostNetwork: false
  # NFS statistics and FUSE's waiting requests. Runs as root, without capabilities.
  mountStatistics: false
  # GPU readings, where there is no dcgm-exporter. Needs NVIDIA's container runtime.
  nvml:
    enabled: false
    # Empty where NVIDIA's runtime is the default.
    runtimeClassName: nvidia
  # Tail latency and hung mounts. Mounts the host's / read-only.
  probes:
    # Folders or files, as the host names them.
    paths: []
    # For data that not everyone may read. Runs as root, with DAC_READ_SEARCH.
    asRoot: false
  extraArgs: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 128Mi}
  priorityClassName: ""
  podAnnotations: {}
  nodeSelector: {kubernetes.io/os: linux}
  affinity: {}
