# Copies a bucket onto each new node's NVMe drive, through Cloud Storage FUSE's file cache.
# The nodes must register with the taint
#   startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming:NoSchedule
# gcsfuse's cache lasts only as long as its mount, so the bucket must be mounted on the node itself,
# and training pods must read the same host path:
#   gcsfuse --cache-dir /mnt/nvme/cache --file-cache-max-size-mb -1 -o ro,allow_other datasets /mnt/datasets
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
              - name: read
                image: busybox:1.37
                command: [sh, -c, 'find /data -type f -print0 | xargs -0 -n 16 -P 32 cat >/dev/null']
                volumeMounts:
                  - {name: data, mountPath: /data, readOnly: true}
            volumes:
              - {name: data, hostPath: {path: /mnt/datasets/imagenet, type: Directory}}
