# Copies a read-only shared volume, such as Hyperdisk ML, onto each new node's NVMe drive.
# The nodes must register with the taint
#   startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming:NoSchedule
# The claim is a ReadOnlyMany one in the chart's jobs.namespace. Training pods read the host path,
# and should use the shared volume where /mnt/nvme/datasets/complete is missing.
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata:
  name: h100
spec:
  nodeSelector:
    matchLabels: {pool: h100}
  price: {nodeHourly: 32.00}
  warmup:
    jobTemplate:
      spec:
        template:
          spec:
            containers:
              - name: copy
                image: busybox:1.37
                command: [sh, -c, cp -r /shared/. /cache && touch /cache/complete]
                volumeMounts:
                  - {name: shared, mountPath: /shared, readOnly: true}
                  - {name: cache, mountPath: /cache}
            volumes:
              - {name: shared, persistentVolumeClaim: {claimName: datasets, readOnly: true}}
              - {name: cache, hostPath: {path: /mnt/nvme/datasets, type: DirectoryOrCreate}}
