# What the demo tells the operator. Its timers are seconds, where a real fleet's are minutes.
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: object-store}
spec:
  price: {perNodeHourly: 0.10}
  throughput: {sharedMBps: 8000}
  traffic: {interfaces: [eth1]}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: parallel-fs}
spec:
  price: {perNodeHourly: 1.50}
  throughput: {sharedMBps: 100000}
  traffic: {interfaces: [eth1]}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32.00}
  storageTier: object-store
  scaling:
    minNodes: 8
    maxNodes: 16
    clusterAPI: {kind: MachineDeployment, namespace: default, name: h100}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu-nodes}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  rules: [{check: RaidDegraded, clearAfter: 3s}]
  budget: {maxTainted: 50%}
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec:
  pools: [h100]
  mode: Enforce
  maxCostPerProductiveGPUHour: 6.00
  window: 10s
  startupGrace: 0s
