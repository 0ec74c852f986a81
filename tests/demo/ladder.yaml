# The faster tier, once its bandwidth can be bought. A real volume allows a change in six hours.
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: parallel-fs}
spec:
  price: {perNodeHourly: 1.50}
  traffic: {interfaces: [eth1]}
  scaling:
    mode: Enforce
    window: 2s
    changeEvery: 3s
    unneededFor: 3s
    volumeAttributes:
      claim: {namespace: default, name: imagenet}
      steps:
        - {className: 100g, sharedMBps: 100000, hourly: 15.70}
        - {className: 200g, sharedMBps: 200000, hourly: 31.40}
        - {className: 800g, sharedMBps: 800000, hourly: 125.60}
