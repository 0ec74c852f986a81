apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereports.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: NodeReport
    plural: nodereports
    singular: nodereport
    shortNames: [nrep]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Pool
          type: string
          jsonPath: .status.pool
        - name: Health
          type: string
          jsonPath: .status.health
        - name: Fault
          type: string
          jsonPath: .status.checks[?(@.state=="Faulty")].name
        - name: Taint
          type: string
          jsonPath: .status.taint.state
        - name: Productive
          type: number
          jsonPath: .status.economics.productiveFraction
        - name: Badput
          type: number
          jsonPath: .status.economics.badputHourlyCost
        - name: Evidence
          type: string
          jsonPath: .status.checks[?(@.state=="Faulty")].evidence
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            One node's health and economics. The operator writes it, and names it
            after the node.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              description: What is known of the node.
              type: object
              properties:
                nodeUID:
                  description: The Node that this describes.
                  type: string
                updated:
                  description: When this was written.
                  type: string
                  format: date-time
                pool:
                  description: Its GPUPool.
                  type: string
                policy:
                  description: Its NodeHealthPolicy.
                  type: string
                health:
                  description: From the checks that may taint.
                  type: string
                  enum: [Healthy, Faulty, Unknown]
                checks:
                  description: >-
                    Worst first. A check whose signal the node never had is left out.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The check.
                        type: string
                      state:
                        description: Unknown once its signal has gone stale.
                        type: string
                        enum: [Healthy, Faulty, Unknown]
                      reason:
                        description: One word for what it found.
                        type: string
                      scope:
                        description: Whose trouble it is. Only Node can taint.
                        type: string
                        enum: [Node, Shared, Workload]
                      since:
                        description: When the state last changed.
                        type: string
                        format: date-time
                      evidence:
                        description: The readings behind it.
                        type: string
                      devices:
                        description: The arrays, drives, GPUs, mounts or interfaces concerned.
                        type: array
                        items:
                          type: string
                      nextStep:
                        description: What to do about a fault.
                        type: string
                      needsAgent:
                        description: The agent saw the fault, so a taint stays while the agent is silent.
                        type: boolean
                      expectedEnd:
                        description: When the fault should end, if that is known.
                        type: string
                        format: date-time
                taint:
                  description: Where the node stands with its policy.
                  type: object
                  properties:
                    state:
                      description: Exempt means snoozed, opted out, or spared by a Pause.
                      type: string
                      enum: [Clear, Tainted, WouldTaint, HeldByBudget, Exempt]
                    policy:
                      description: The policy.
                      type: string
                    checks:
                      description: The checks that hold the taint, or would.
                      type: array
                      items:
                        type: string
                    offences:
                      description: When it was tainted, over the day up to the latest time.
                      type: array
                      items:
                        type: string
                        format: date-time
                    observed:
                      description: The policy only observed those.
                      type: boolean
                    displaced:
                      description: Its taint gave way to a worse fault, and returns when there is room.
                      type: boolean
                    releaseAt:
                      description: When the taint goes if its checks stay healthy.
                      type: string
                      format: date-time
                    message:
                      description: What happens next, and why.
                      type: string
                capacity:
                  description: What it can deliver now, for the scheduler extender.
                  type: object
                  properties:
                    storageMBps:
                      description: Its tier's perNodeMBps, less what its faults take.
                      type: number
                    networkMBps:
                      description: From its pool.
                      type: number
                    ioCPUs:
                      description: From its pool.
                      type: number
                localReadMBps:
                  description: What it reads from its own drives.
                  type: number
                readLatencySeconds:
                  description: The mean over the reads of all its drives and mounts.
                  type: number
                gpus:
                  description: What Goodput must remember of the node's GPUs over a restart.
                  type: object
                  properties:
                    cards:
                      description: The most cards that telemetry has listed at once.
                      type: integer
                    devices:
                      description: Whole cards and MIG slices together, on a node with slices.
                      type: integer
                    roster:
                      description: A digest of the cards that were last listed, by which a new one is known.
                      type: integer
                    watched:
                      description: The error gauges that have been read, so that a change in one is news.
                      type: array
                      items:
                        type: string
                    readings:
                      description: Those that were not zero when last read.
                      type: array
                      items:
                        type: object
                        properties:
                          gpu:
                            description: The card.
                            type: string
                          gauge:
                            description: Which of its readings.
                            type: string
                          value:
                            description: An Xid's code, or a count of errors.
                            type: number
                    faults:
                      description: They stand until the node reboots or passes a recovery test.
                      type: array
                      items:
                        type: object
                        properties:
                          check:
                            description: GpuXid or GpuMemory.
                            type: string
                          gpu:
                            description: The card.
                            type: string
                          evidence:
                            description: What was seen.
                            type: string
                          bootID:
                            description: The node's, at that time.
                            type: string
                          since:
                            description: When it was seen.
                            type: string
                            format: date-time
                    tested:
                      description: A recovery test ended the last such fault.
                      type: boolean
                readMBps:
                  description: What it reads from its storage tier.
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
                causedHourlyCost:
                  description: >-
                    What its faults cost, here and on the nodes that wait for it.
                  type: number
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: Healthy, which follows health.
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
