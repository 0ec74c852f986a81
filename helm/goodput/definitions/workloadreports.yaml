apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadreports.goodput.dev
spec:
  group: goodput.dev
  scope: Namespaced
  names:
    kind: WorkloadReport
    plural: workloadreports
    singular: workloadreport
    shortNames: [wrep]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Kind
          type: string
          jsonPath: .status.workload.kind
        - name: Workload
          type: string
          jsonPath: .status.workload.name
          priority: 1
        - name: Pods
          type: integer
          jsonPath: .status.pods
        - name: Hourly
          type: number
          jsonPath: .status.economics.hourlyCost
        - name: Productive
          type: number
          jsonPath: .status.economics.productiveFraction
        - name: Per-Prod-GPU-Hour
          type: number
          jsonPath: .status.economics.costPerProductiveGPUHour
          priority: 1
        - name: Badput
          type: number
          jsonPath: .status.economics.badputHourlyCost
        - name: Cause
          type: string
          jsonPath: .status.economics.badput[0].cause
        - name: Basis
          type: string
          jsonPath: .status.economics.basis
          priority: 1
        - name: Total
          type: number
          jsonPath: .status.totals.cost
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            One GPU workload's economics. The operator writes it, and deletes it 7
            days after the workload ends.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              description: What the workload costs and produces.
              type: object
              properties:
                workload:
                  description: Its pods, grouped as their user thinks of them.
                  type: object
                  properties:
                    kind:
                      description: Such as Job or Deployment.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    uid:
                      description: Its UID, where its pods tell it.
                      type: string
                updated:
                  description: When this was written.
                  type: string
                  format: date-time
                ended:
                  description: When its last GPU pod went.
                  type: string
                  format: date-time
                pods:
                  description: Its pods that hold GPUs.
                  type: integer
                nodes:
                  description: The nodes that they run on; at most 256.
                  type: array
                  items:
                    type: string
                powerLevels:
                  description: What its GPUs draw while no cause slows it. Losses are sized by this.
                  type: array
                  items:
                    type: object
                    properties:
                      pool:
                        description: The GPUPool; empty for nodes in none.
                        type: string
                      workingFraction:
                        description: A share of the power limit, at full utilisation.
                        type: number
                economics:
                  description: >-
                    Means over the last 20 intervals. Costs are absent where a price is
                    missing.
                  type: object
                  properties:
                    hourlyCost:
                      description: The sum of the next four.
                      type: number
                    productiveHourlyCost:
                      description: What is paid for useful work.
                      type: number
                    lowPowerHourlyCost:
                      description: >-
                        The part of productiveHourlyCost that is busy at low power with no known
                        cause. It may be waste; a progress counter would tell.
                      type: number
                    badputHourlyCost:
                      description: What is paid for allocated GPUs that wait.
                      type: number
                    idleHourlyCost:
                      description: What is paid for GPUs that no pod holds.
                      type: number
                    unmeasuredHourlyCost:
                      description: What is paid for GPUs with no telemetry.
                      type: number
                    productiveFraction:
                      description: The productive share of the measured GPU time.
                      type: number
                    basis:
                      description: The weakest evidence that went in.
                      type: string
                      enum: [Progress, Power, Utilization]
                    costPerProductiveHour:
                      description: Per node. Absent where nothing is produced.
                      type: number
                    costPerProductiveGPUHour:
                      description: Per GPU. Absent where nothing is produced.
                      type: number
                    badput:
                      description: The loss by cause, largest first.
                      type: array
                      items:
                        type: object
                        properties:
                          cause:
                            description: A check, or Unexplained.
                            type: string
                          node:
                            description: The node whose fault it is.
                            type: string
                          hourlyCost:
                            description: What it costs.
                            type: number
                          fraction:
                            description: Its share of the measured GPU time.
                            type: number
                totals:
                  description: >-
                    Running sums. Time when the operator was down is unmeasured.
                  type: object
                  properties:
                    since:
                      description: When counting began.
                      type: string
                      format: date-time
                    through:
                      description: The end of the time counted.
                      type: string
                      format: date-time
                    cost:
                      description: The whole bill.
                      type: number
                    productiveCost:
                      description: Paid for useful work.
                      type: number
                    idleCost:
                      description: Paid for GPUs that no pod held.
                      type: number
                    unmeasuredCost:
                      description: Paid for GPUs with no telemetry.
                      type: number
                    productiveGPUHours:
                      description: GPU time spent on useful work.
                      type: number
                    idleGPUHours:
                      description: GPU time that no pod held.
                      type: number
                    unmeasuredGPUHours:
                      description: GPU time with no telemetry.
                      type: number
                    badput:
                      description: The loss by cause, largest first.
                      type: array
                      items:
                        type: object
                        properties:
                          cause:
                            description: A check, or Unexplained.
                            type: string
                          cost:
                            description: What it has cost.
                            type: number
                          gpuHours:
                            description: The GPU time lost.
                            type: number
                    redone:
                      description: >-
                        Work that jobs did again, because a fault sent them back to their last
                        checkpoint. It is a part of the productive time, and is not taken from it.
                      type: array
                      items:
                        type: object
                        properties:
                          cause:
                            description: The check that was faulty.
                            type: string
                          cost:
                            description: What that work cost.
                            type: number
                          gpuHours:
                            description: The GPU time that it took.
                            type: number
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: Running, while it holds GPUs.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum: ["True", "False", Unknown]
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                        format: int64
