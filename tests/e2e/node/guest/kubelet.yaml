apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
# Only the test can reach the guest.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
featureGates: {WatchListClient: false}
# Spares the emulated processor the walks through every container's files.
localStorageCapacityIsolation: false
# No image could be pulled again.
imageGCHighThresholdPercent: 100
