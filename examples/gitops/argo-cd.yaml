# Goodput under Argo CD, from a copy of the chart in your own repository. Set repoURL, path and the image.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: goodput
  namespace: argocd
  # Stops the operator before the chart's clean-up Job runs, so that no taint comes back.
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/cluster.git
    targetRevision: main
    path: charts/goodput
    helm:
      releaseName: goodput
      valuesObject:
        image: {repository: registry.example.com/goodput}
        admission: {enabled: true}
        expander: {enabled: true}
        # Set this to false before Argo CD 3.4, where the Job can keep a deletion from ending.
        cleanup: {enabled: true}
  destination:
    server: https://kubernetes.default.svc
    namespace: goodput-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    managedNamespaceMetadata:
      # The agent mounts host paths.
      labels: {pod-security.kubernetes.io/enforce: privileged}
  # What the operator writes: its certificate, and the CA for the API server and Cluster Autoscaler.
  ignoreDifferences:
    - kind: Secret
      namespace: goodput-system
      name: goodput-tls
      jsonPointers: [/data]
    - kind: ConfigMap
      namespace: kube-system
      name: goodput-expander
      jsonPointers: [/data]
    - group: admissionregistration.k8s.io
      kind: MutatingWebhookConfiguration
      name: goodput-admission
      jsonPointers: [/webhooks/0/clientConfig/caBundle, /webhooks/1/clientConfig/caBundle]
