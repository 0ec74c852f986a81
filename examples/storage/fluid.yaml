# A Fluid cache: the Dataset and the AlluxioRuntime data/imagenet. The figures are made up: measure
# what one worker serves, and use what its machine costs.
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: imagenet-cache}
spec:
  price: {}
  volumes: {csiDrivers: [fuse.csi.fluid.io]}
  traffic: {interfaces: [eth0]}
  scaling:
    mode: Observe
    replicas:
      scaleTargetRef:
        apiVersion: data.fluid.io/v1alpha1
        kind: AlluxioRuntime
        namespace: data
        name: imagenet
      min: 1
      max: 16
      perReplica: {sharedMBps: 10000, hourly: 10.00}
  # Loads the dataset while a job waits, if it is cold.
  preload: {sourceMBps: 2000}
  shares:
    - name: research
      namespaceSelector: {matchLabels: {team: research}}
      weight: 2
      reservedMBps: 5000
