# Keeps new pods off nodes with a hardware fault. Every check applies with its defaults unless a
# rule says otherwise.
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata:
  name: gpu-nodes
spec:
  nodeSelector:
    matchLabels: {pool: h100}
  # Observe reports what would be tainted. Enforce taints, given the chart's permissions.taint.
  mode: Observe
  rules:
    - check: RaidDegraded
      clearAfter: 10m
    - check: GpuThermal
      effect: PreferNoSchedule
      for: 2m
  budget:
    maxTainted: 10%
    maxNewPerMinute: 10
    perDomain: {topologyKey: topology.kubernetes.io/zone, maxTainted: 25%}
