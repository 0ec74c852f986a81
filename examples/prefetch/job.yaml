# Needs the chart's permissions.prefetch, and /mnt/datasets among its agent.probes.paths.
#   kubectl create configmap loader --from-file=examples/prefetch/loader.py
#   kubectl apply -f examples/prefetch/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: loader
spec:
  template:
    metadata:
      annotations:
        goodput.dev/tune-prefetch: "true"
        goodput.dev/step-seconds: "0.2"
    spec:
      restartPolicy: Never
      containers:
        - name: loader
          image: python:3.13-slim
          command: [python, /app/loader.py, /data, /etc/goodput/prefetch-batches]
          resources:
            limits: {nvidia.com/gpu: 1}
          volumeMounts:
            - {name: app, mountPath: /app}
            - {name: data, mountPath: /data, readOnly: true}
            - {name: goodput, mountPath: /etc/goodput}
      volumes:
        - {name: app, configMap: {name: loader}}
        - {name: data, hostPath: {path: /mnt/datasets/shards}}
        # A volume follows changes to the annotation; an environment variable would not.
        - name: goodput
          downwardAPI:
            items:
              - path: prefetch-batches
                fieldRef: {fieldPath: "metadata.annotations['goodput.dev/prefetch-batches']"}
