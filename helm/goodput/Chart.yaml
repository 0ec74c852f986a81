apiVersion: v2
name: goodput
description: Taints degraded GPU nodes, prices wasted GPU-hours and scales on cost per productive hour
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
keywords: [gpu, autoscaling, node-health, cost]
