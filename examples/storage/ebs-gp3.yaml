# An EBS gp3 volume, which the claim data/corpus is bound to. It attaches to one node. EBS allows
# four changes in any 24 hours. The prices are made up: use your own.
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gp3-125}
driverName: ebs.csi.aws.com
parameters: {throughput: "125", iops: "3000"}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gp3-500}
driverName: ebs.csi.aws.com
parameters: {throughput: "500", iops: "3000"}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gp3-1000}
driverName: ebs.csi.aws.com
parameters: {throughput: "1000", iops: "4000"}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: gp3}
spec:
  price: {}
  # What the claim delivers while it has no class.
  throughput: {sharedMBps: 131}
  # Give the volume a StorageClass of its own, or every gp3 claim counts as this one.
  volumes: {storageClasses: [corpus]}
  traffic: {devices: [nvme1n1]}
  scaling:
    mode: Observe
    changeEvery: 6h
    volumeAttributes:
      claim: {namespace: data, name: corpus}
      steps:
        - {className: gp3-125, sharedMBps: 131, hourly: 0}
        - {className: gp3-500, sharedMBps: 524, hourly: 0.02}
        - {className: gp3-1000, sharedMBps: 1048, hourly: 0.06}
