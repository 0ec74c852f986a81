# Like nodes at one price. Without `scaling` the pool is measured and priced, and never resized.
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata:
  name: h100
spec:
  nodeSelector:
    matchLabels: {pool: h100}
  price: {nodeHourly: 32.00}
  storageTier: object-store
  scaling:
    minNodes: 0
    maxNodes: 64
    clusterAPI: {kind: MachineDeployment, namespace: default, name: h100}
    # What a new node looks like, for when the pool is empty.
    template:
      labels: {pool: h100}
      allocatable: {cpu: "192", memory: 2Ti, nvidia.com/gpu: "8"}
