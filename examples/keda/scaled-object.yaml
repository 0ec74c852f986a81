# KEDA sets the count that the WorkloadAutoscaler rag-server asks for. Keep that one in Observe
# mode, and have Prometheus scrape the operator.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: rag-server
spec:
  scaleTargetRef: {name: rag-server}
  minReplicaCount: 2
  maxReplicaCount: 32
  advanced:
    horizontalPodAutoscalerConfig:
      # The count is stabilised already.
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0}
  triggers:
    - type: prometheus
      # With a threshold of 1, the metric's value is the number of replicas.
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(goodput_workload_desired_replicas{namespace="default",autoscaler="rag-server"})
        threshold: "1"
        # With no value, as during a change of leader, the count stays as it is.
        ignoreNullValues: "false"
