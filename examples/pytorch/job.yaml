# A Job whose WorkloadReport goes by its own counter rather than by its GPU's utilisation.
#   kubectl create configmap train --from-file=examples/pytorch/train.py
#   kubectl apply -f examples/pytorch/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    metadata:
      annotations:
        goodput.dev/progress-metric: train_samples_total
        goodput.dev/progress-port: "8000"
        # The counter's rate per second at full speed, once you have measured it. Until then the
        # best rate so far stands in, capped by the GPU's power while a cause slows the job.
        # goodput.dev/reference-rate: "50000"
    spec:
      restartPolicy: Never
      containers:
        - name: train
          image: pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime
          command: [sh, -c, pip install prometheus-client && exec python /app/train.py]
          ports:
            - {name: metrics, containerPort: 8000}
          resources:
            limits: {nvidia.com/gpu: 1}
          volumeMounts:
            - {name: app, mountPath: /app}
      volumes:
        - {name: app, configMap: {name: train}}
