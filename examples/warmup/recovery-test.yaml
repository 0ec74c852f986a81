# A drive that cooled because its node emptied has proved nothing. This keeps the taint until the
# drive has sustained 2 GB/s for five minutes without overheating again.
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata:
  name: gpu-nodes
spec:
  nodeSelector:
    matchLabels: {pool: h100}
  recoveryTest:
    checks: [NvmeThermal]
    timeout: 15m
    jobTemplate:
      spec:
        template:
          spec:
            containers:
              - name: fio
                image: alpine:3.22
                command:
                  - sh
                  - -c
                  - >-
                    apk add fio && fio --name=load --directory=/scratch --size=8G --unlink=1
                    --rw=read --bs=1M --direct=1 --ioengine=libaio --iodepth=32
                    --time_based --runtime=300 --rate_min=2000m
                volumeMounts:
                  - {name: scratch, mountPath: /scratch}
            volumes:
              - {name: scratch, hostPath: {path: /mnt/nvme/scratch, type: DirectoryOrCreate}}
