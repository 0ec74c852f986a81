# Buys nodes for waiting GPU pods while a productive GPU-hour costs at most 6.00, and gives empty
# nodes back.
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata:
  name: training
spec:
  pools: [h100]
  # Observe reports what would be done. Enforce resizes, given the chart's permissions.scale.
  mode: Observe
  maxCostPerProductiveGPUHour: 6.00
  maxHourlyCost: 2000
  maxHold: 2h
  scaleDown: {enabled: true, unneededFor: 10m}
