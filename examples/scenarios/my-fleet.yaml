# A fleet of your own: kubectl goodput simulate --scenario examples/scenarios/my-fleet.yaml
# What is left out comes from `base`.
name: my-fleet
base: balanced
duration: 24h
node: {gpus: 8, hourly: 24.00, storageHourly: 0.40, readMBps: 6000, boot: 12m}
storage:
  sharedMBps: 20000
  # After 30 minutes a node's cache serves half of an image's reads.
  cacheHitShare: 0.5
  firstEpoch: 30m
jobs:
  offeredGPUs: 96
  medianWork: 3h
  sizes: [{gpus: 1, weight: 60}, {gpus: 8, weight: 30}, {gpus: 16, weight: 10}]
  appetites: [{mbpsPerGPU: 20, weight: 60}, {mbpsPerGPU: 800, weight: 40}]
faults:
  rebuilds: {share: 0.02, lasts: 5h, bandwidthShare: 0.5}
  scripted: [{kind: Throttle, node: 0, at: 6h, lasts: 1h}]
scaling: {initialNodes: 8, maxNodes: 32, ceiling: 4.50}
placement: {nodes: 16, offeredGPUs: 96}
