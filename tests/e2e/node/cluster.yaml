# What a cluster has before Goodput comes: the exporters, where the chart's defaults look for them.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: kubernetes
  namespace: default
  labels: {kubernetes.io/service-name: kubernetes}
addressType: IPv4
# QEMU passes this address on to the API server.
endpoints: [{addresses: [10.0.2.100]}]
ports: [{name: https, port: 443}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gpu-operator}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: prometheus-node-exporter, namespace: monitoring}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: prometheus-node-exporter}
  template:
    metadata:
      labels: {app.kubernetes.io/name: prometheus-node-exporter}
    spec:
      hostNetwork: true
      hostPID: true
      tolerations: [{operator: Exists, effect: NoSchedule}]
      containers:
        - name: exporter
          image: localhost/tools:1
          # With no request it would get next to no time while the kubelet starts a pod.
          resources: {requests: {cpu: 150m}}
          command:
            - prometheus-node-exporter
            - --path.procfs=/host/proc
            - --path.sysfs=/host/sys
            # Of the default collectors, those that Goodput reads.
            - --collector.disable-defaults
            - --collector.cpu
            - --collector.diskstats
            - --collector.hwmon
            - --collector.mdadm
            - --collector.meminfo
            - --collector.netdev
            - --collector.pressure
            - --collector.vmstat
            - --collector.zfs
          volumeMounts:
            - {name: proc, mountPath: /host/proc, readOnly: true}
            - {name: sys, mountPath: /host/sys, readOnly: true}
      volumes:
        - {name: proc, hostPath: {path: /proc}}
        - {name: sys, hostPath: {path: /sys}}
---
# Modelled: see guest/gpu_exporter.cpp.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: nvidia-dcgm-exporter, namespace: gpu-operator}
spec:
  selector:
    matchLabels: {app: nvidia-dcgm-exporter}
  template:
    metadata:
      labels: {app: nvidia-dcgm-exporter}
    spec:
      tolerations:
        - {key: status-taint.cluster-autoscaler.kubernetes.io/goodput-degraded, operator: Exists}
      containers:
        - name: exporter
          image: localhost/tools:1
          resources: {requests: {cpu: 150m}}
          command: [guest-gpu-exporter]
          volumeMounts: [{name: gpu, mountPath: /gpu}]
      volumes: [{name: gpu, hostPath: {path: /gpu}}]
