# Goodput under Flux, from a copy of the chart in the repository that Flux follows. Set the path and the image.
apiVersion: v1
kind: Namespace
metadata:
  name: goodput-system
  # The agent mounts host paths.
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: goodput
  namespace: flux-system
spec:
  interval: 10m
  releaseName: goodput
  targetNamespace: goodput-system
  # Where the helm command keeps a release, so that Flux can take over one that exists.
  storageNamespace: goodput-system
  chart:
    spec:
      chart: ./charts/goodput
      reconcileStrategy: Revision
      sourceRef: {kind: GitRepository, name: flux-system}
  # Nothing needs ignoring: the operator writes only fields that the chart leaves out.
  driftDetection: {mode: enabled}
  values:
    image: {repository: registry.example.com/goodput}
    admission: {enabled: true}
    expander: {enabled: true}
