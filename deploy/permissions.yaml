# Made by scripts/manifests. Applied over goodput.yaml, it lets Goodput act.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: goodput
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [goodput.dev]
    resources:
      - gpupools
      - nodehealthpolicies
      - pauses
      - poolautoscalers
      - storagetiers
      - workloadautoscalers
    verbs: [get, list, watch]
  - apiGroups: [goodput.dev]
    resources: [nodereports, queuereports, workloadreports]
    verbs: [get, list, watch, create, patch, delete]
  - {apiGroups: [goodput.dev], resources: [costreports], verbs: [get, list, create, patch, delete]}
  - apiGroups: [goodput.dev]
    resources:
      - gpupools/status
      - nodehealthpolicies/status
      - nodereports/status
      - poolautoscalers/status
      - queuereports/status
      - storagetiers/status
      - workloadautoscalers/status
      - workloadreports/status
    verbs: [patch]
  # What decides where a pod fits, and whether it may be moved.
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  # Which tiers a pod reads from, which team it is in, and how large a tier is.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [list]}
  - {apiGroups: [data.fluid.io], resources: [dataloads, datasets], verbs: [list, watch]}
  # When a running Job ends at the latest.
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  # The pods that a Volcano Job will have, once the cluster is large enough for it.
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  # GPUs that come by resource claims.
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [list, watch]
  # Work that waits for the cluster before it has pods, and whether Kueue has quota for it.
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, resourceflavors, workloads]
    verbs: [list, watch]
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [list, watch]}
  # An autoscaler in Observe mode has to see the groups that it would resize.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinepools, machines, machinesets]
    verbs: [get, list, watch]
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [get, list, watch]}
  # A WorkloadAutoscaler's target may be of any kind.
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes, nodes/status]
    verbs: [patch]
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [patch]
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [patch]}
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/status], verbs: [patch]}
  # To lift the admission gate of a job that waits in Kueue, also once the webhook is off.
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [get, patch]}
  - {apiGroups: [batch], resources: ["jobs"], verbs: [get, patch]}
  - {apiGroups: [jobset.x-k8s.io], resources: ["jobsets"], verbs: [get, patch]}
  - {apiGroups: [kubeflow.org], resources: ["jaxjobs","mpijobs","paddlejobs","pytorchjobs","tfjobs","xgboostjobs"], verbs: [get, patch]}
  - {apiGroups: [ray.io], resources: ["rayjobs"], verbs: [get, patch]}
  - {apiGroups: [trainer.kubeflow.org], resources: ["trainjobs"], verbs: [get, patch]}
  - {apiGroups: [workload.codeflare.dev], resources: ["appwrappers"], verbs: [get, patch]}
  # For the removal taint and the warm-up taint.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  # To lift the admission gate, and to write the prefetch depth.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [patch]}
  - {apiGroups: [data.fluid.io], resources: [dataloads], verbs: [create]}
  - apiGroups: ["data.fluid.io"]
    resources: ["*/scale"]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
---
# Whoever may see a namespace may see what its workloads cost, and why they wait.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: goodput-view
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [goodput.dev]
    resources: [queuereports, workloadautoscalers, workloadreports]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: goodput
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: goodput}
subjects:
  - {kind: ServiceAccount, name: goodput, namespace: "goodput-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [goodput-operator]
    verbs: [get, update]
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: goodput
  namespace: "goodput-system"
  labels:
    app.kubernetes.io/name: goodput
    app.kubernetes.io/instance: "goodput"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: goodput}
subjects:
  - {kind: ServiceAccount, name: goodput, namespace: "goodput-system"}
