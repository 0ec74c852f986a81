image:
  # No image is published: build one from the Dockerfile and name it here.
  repository: goodput
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# With none of these, and without admission or jobs below, the operator writes only its own
# resources and Events.
permissions:
  # Taints and conditions on Nodes, for a NodeHealthPolicy in Enforce mode.
  taint: false
  # Resizing node groups and workloads, and lifting admission gates, in Enforce mode.
  scale: false
  # Evicting pods, to empty a node.
  evict: false
  # Annotating pods that ask to have their prefetch depth tuned.
  prefetch: false
  # Resizing a StorageTier's claim or cache in Enforce mode, and loading Fluid's datasets.
  storage: false

storage:
  # The API groups of the caches that permissions.storage may scale, such as apps for a StatefulSet.
  cacheGroups: [data.fluid.io]

admission:
  # The webhook that gates GPU pods and Kueue's jobs, in namespaces labelled
  # goodput.dev/admission=enabled.
  enabled: false
  port: 9443

# The /metrics pages from which a GPUPool with spec.price.importFrom reads its prices.
prices:
  # Such as http://opencost.opencost:9003/metrics.
  openCostURL: ""
  # Such as http://karpenter.kube-system:8080/metrics.
  karpenterURL: ""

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

jobs:
  # An existing namespace, not the release's, for warm-ups and recovery tests. Whoever may edit a
  # GPUPool or a NodeHealthPolicy can then run pods there.
  namespace: ""

# A second, stock kube-scheduler with Goodput's I/O-aware extender beside it.
scheduler:
  enabled: false
  # Pods opt in with this spec.schedulerName.
  name: goodput
  # At 100 the extender outvotes all soft preferences, and so knows where each pod will go.
  weight: 100
  image:
    repository: registry.k8s.io/kube-scheduler
    # Defaults to the cluster's version.
    tag: ""
  resources:
    requests: {cpu: 100m, memory: 256Mi}

networkPolicy:
  enabled: false
  # Who may scrape the operator and the agents.
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}

telemetry:
  # The exporters' pods, which are scraped unless prometheus.url is set. Add entries, or set one to
  # null to drop it. `namespace` and `selector` each take one value or a list.
  # Each pod speaks for its node, so keep tenants out of these namespaces. Where you cannot, write
  # NAME+hostPath: a pod counts there only if it mounts the host's /, /proc or the kubelet's
  # pod-resources. With the namespace "*", only gcsfuse's series are believed.
  exporters:
    node:
      namespace:
        - monitoring
        - kube-system
        - default+hostPath
        - kube-prometheus-stack+hostPath
        - observability+hostPath
        - prometheus+hostPath
      selector: app.kubernetes.io/name=prometheus-node-exporter
      port: 9100
    gpu:
      namespace:
        - gpu-operator
        # GKE makes this one itself.
        - gke-managed-system
        - monitoring
        - kube-system
        - default+hostPath
        - dcgm-exporter+hostPath
        - gpu-monitoring+hostPath
        - gpu-operator-resources+hostPath
        - nvidia+hostPath
        - nvidia-gpu-operator+hostPath
        - observability+hostPath
        - prometheus+hostPath
      selector:
        # The GPU Operator's, with the device plugin and with DRA.
        - app in (nvidia-dcgm-exporter,nvidia-dcgm-exporter-dra)
        # NVIDIA's standalone chart's, and GKE's.
        - app.kubernetes.io/name in (dcgm-exporter,gke-managed-dcgm-exporter)
      port: 9400
  # For exporters whose entry has `https: true`. No other is shown the token.
  https:
    # Secrets in the release's namespace, with the keys `ca.crt` and `token`.
    caSecret: ""
    tokenSecret: ""
    # The name in their certificates, where that is not the pod's IP.
    serverName: ""
    insecureSkipVerify: false
  prometheus:
    # Prometheus, or anything with its query API.
    url: ""
    # PromQL matchers for every query, such as cluster="a".
    extraMatchers: ""
    # The same, but all that they match is believed. Without them, only the series of the exporters
    # above, of the release's namespace, or of no namespace are.
    matchers: ""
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
    # Where your copy of this repository can be browsed. Alerts link to docs/on-call.md under it.
    runbookBaseURL: ""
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
  limits: {memory: 1Gi}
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
  # GPU readings, where there is no dcgm-exporter. Needs NVIDIA's container runtime, so also set
  # nodeSelector below to your GPU nodes.
  nvml:
    enabled: false
    # Empty where NVIDIA's runtime is the default.
    runtimeClassName: nvidia
  # Tail latency and hung mounts. Mounts the host's /, which is read-only but for the mounts on it.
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
