# Where training data is read from. The prices and bandwidths are made up: use your own.
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata:
  name: object-store
spec:
  price: {perNodeHourly: 0.10}
  throughput: {perNodeMBps: 1000, sharedMBps: 20000}
  # How its reads are recognised on a node.
  traffic: {interfaces: [eth1]}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata:
  name: parallel-fs
spec:
  price: {perNodeHourly: 1.50}
  throughput: {perNodeMBps: 10000, sharedMBps: 400000}
  traffic: {interfaces: [eth1]}
