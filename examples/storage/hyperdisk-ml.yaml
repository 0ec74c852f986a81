# A Hyperdisk ML volume on GKE, which the claim data/imagenet is bound to. The prices follow
# 0.000164384 an hour for each MiB/s: check your region's. A volume delivers at most 1,600 MiB/s for
# each GiB, and needs 20 MiB/s for each reader once there are more than 20.
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: hdml-20g}
driverName: pd.csi.storage.gke.io
parameters: {throughput: 19073Mi}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: hdml-80g}
driverName: pd.csi.storage.gke.io
parameters: {throughput: 76294Mi}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: hdml-320g}
driverName: pd.csi.storage.gke.io
parameters: {throughput: 305176Mi}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: hyperdisk-ml}
spec:
  price: {}
  # An A3 machine with eight H100s reads 4,800 MiB/s.
  throughput: {perNodeMBps: 5000}
  volumes: {storageClasses: [hyperdisk-ml]}
  # The volume is an NVMe namespace. Leave out the boot disk and local SSDs.
  traffic: {devices: [nvme0n2]}
  scaling:
    mode: Observe
    changeEvery: 6h
    maxHourlyCost: 100
    volumeAttributes:
      claim: {namespace: data, name: imagenet}
      steps:
        - {className: hdml-20g, sharedMBps: 20000, hourly: 3.14}
        - {className: hdml-80g, sharedMBps: 80000, hourly: 12.54}
        - {className: hdml-320g, sharedMBps: 320000, hourly: 50.17}
