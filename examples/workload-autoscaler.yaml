apiVersion: goodput.dev/v1alpha1
kind: WorkloadAutoscaler
metadata:
  name: rag-server
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rag-server}
  # Enforce also needs the chart's permissions.scale, and no HPA on the same target.
  mode: Observe
  minReplicas: 2
  maxReplicas: 32
  goal: Serving
  # Without a gauge it follows GPU utilisation: targetUtilization, 0.7 by default.
  load: {metric: "vllm:num_requests_waiting", port: 8000, targetPerReplica: 4}
  maxCostPerProductiveGPUHour: 6.00
