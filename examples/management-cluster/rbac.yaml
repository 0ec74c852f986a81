# Apply this in Cluster API's management cluster, in the namespace of the workload cluster's
# machines. The chart's clusterAPI.kubeconfigSecret then holds a kubeconfig for this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: goodput
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: goodput
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinepools, machinesets]
    verbs: [get, list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments/scale, machinepools/scale, machinesets/scale]
    verbs: [get, patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: goodput
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: goodput}
subjects:
  - {kind: ServiceAccount, name: goodput}
