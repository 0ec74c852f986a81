apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: poolautoscalers.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: PoolAutoscaler
    plural: poolautoscalers
    singular: poolautoscaler
    shortNames: [pas]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Mode
          type: string
          jsonPath: .spec.mode
        - name: Ceiling
          type: number
          jsonPath: .spec.maxCostPerProductiveGPUHour
        - name: Action
          type: string
          jsonPath: .status.decision.action
        - name: Reason
          type: string
          jsonPath: .status.decision.reason
        - name: Held-Pods
          type: integer
          jsonPath: .status.heldPods
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.decision.message
          priority: 1
      schema:
        openAPIV3Schema:
          description: >-
            Scales GPUPools on cost per productive hour. It buys nodes for waiting pods only when
            they would add productive hours at an acceptable price, and removes unneeded ones.
          type: object
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The pools, and what a productive hour may cost.
              type: object
              required: [pools]
              properties:
                pools:
                  description: >-
                    The GPUPools to choose among. One without spec.scaling is only gated.
                  type: array
                  minItems: 1
                  maxItems: 256
                  x-kubernetes-list-type: set
                  items:
                    type: string
                    minLength: 1
                mode:
                  description: Observe writes only this status and Events.
                  type: string
                  enum: [Observe, Enforce]
                  default: Observe
                maxCostPerProductiveGPUHour:
                  description: >-
                    The ceiling. A workload is held while each productive GPU-hour that it adds
                    would cost more. Without it nothing is held for its price.
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                maxHourlyCost:
                  description: >-
                    No node is bought that would take the pools' bill above this, for any reason.
                  type: number
                  minimum: 0
                alwaysScaleFromPriority:
                  description: Pods of this priority or higher are never held on cost.
                  type: integer
                  format: int32
                priorityCutoff:
                  description: No node is bought or kept for pods of a lower priority.
                  type: integer
                  format: int32
                  default: -10
                window:
                  description: >-
                    What a decision averages over. A shorter history is used as it is.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be a duration of at least 1s, such as 30m
                  default: 30m
                startupGrace:
                  description: A pod's first minutes, which are not held against its workload.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('0s')
                      message: must be a duration, such as 20m
                  default: 20m
                maxHold:
                  description: >-
                    After waiting this long, the oldest held workload is let through, one for each
                    window, or one for each maxHold onto a tier that is overdrawn already.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('0s')
                      message: must be a duration, such as 2h
                  default: 2h
                onHoldExpiry:
                  description: What happens once maxHold has passed.
                  type: string
                  enum: [ScaleUp, KeepHolding]
                  default: ScaleUp
                scaleDown:
                  description: When nodes are removed.
                  type: object
                  default: {}
                  properties:
                    enabled:
                      description: Whether unneeded nodes are removed.
                      type: boolean
                      default: true
                    unneededFor:
                      description: How long a node must have been unneeded.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: duration(self) >= duration('0s')
                          message: must be a duration, such as 10m
                      default: 10m
                    requestedBelow:
                      description: >-
                        A node that runs GPU pods is drained only if they ask for less than this
                        share of its GPUs. With 0, no GPU pod is ever moved.
                      type: number
                      minimum: 0
                      maximum: 1
                      default: 0.5
            status:
              description: What it has decided, and why.
              type: object
              properties:
                decision:
                  description: The weightiest of the decisions.
                  type: object
                  properties:
                    action:
                      description: None, ScaleUp, Admit, Hold, ScaleDown or Replace.
                      type: string
                    reason:
                      description: Why, in a word.
                      type: string
                    message:
                      description: Why, until when, and what would help.
                      type: string
                decisions:
                  description: >-
                    One for each waiting workload, and each node or pool in question: the 50
                    weightiest, and then further held workloads, up to 1,000.
                  type: array
                  items:
                    type: object
                    properties:
                      workload:
                        description: The workload that it is about.
                        type: object
                        properties:
                          kind:
                            description: Its kind.
                            type: string
                          namespace:
                            description: Its namespace.
                            type: string
                          name:
                            description: Its name.
                            type: string
                      node:
                        description: The node that it is about.
                        type: string
                      pool:
                        description: The pool that it is about.
                        type: string
                      action:
                        description: None, ScaleUp, Admit, Hold, ScaleDown or Replace.
                        type: string
                      reason:
                        description: Why, in a word.
                        type: string
                      since:
                        description: When the wait began.
                        type: string
                        format: date-time
                      queue:
                        description: >-
                          What a held workload waits for: cost, room in pool/NAME, its data,
                          Kueue's quota/CLUSTERQUEUE, or the scheduler.
                        type: string
                      tier:
                        description: The StorageTier that it is held for.
                        type: string
                      position:
                        description: Its place in that queue, from 1.
                        type: integer
                      startsBy:
                        description: When it starts at the latest. Absent where nothing bounds that.
                        type: string
                        format: date-time
                      message:
                        description: Why, until when, and what would help.
                        type: string
                      options:
                        description: What each pool that fits would take, best first.
                        type: array
                        items:
                          type: object
                          properties:
                            pool:
                              description: The pool.
                              type: string
                            nodes:
                              description: How many nodes, beyond those that are ready.
                              type: integer
                            marginalCostPerProductiveGPUHour:
                              description: Absent where nothing is gained, or no price is known.
                              type: number
                heldPods:
                  description: Pods that wait because of a Hold.
                  type: integer
                steering:
                  description: >-
                    What it asks of Karpenter and Cluster Autoscaler. A pool that is left
                    alone has no entry.
                  type: array
                  items:
                    type: object
                    properties:
                      pool:
                        description: The GPUPool.
                        type: string
                      nodePool:
                        description: Karpenter's name for it.
                        type: string
                      nodeGroup:
                        description: Cluster Autoscaler's id for it.
                        type: string
                      wantedNodes:
                        description: New nodes that are worth buying.
                        type: integer
                      limits:
                        description: >-
                          While it could run held pods, the most GPUs that it should have, by
                          resource.
                        type: object
                        additionalProperties:
                          type: integer
                      preference:
                        description: How it did where a workload had a choice of pools.
                        type: string
                        enum: [None, Preferred, Avoided]
                memory:
                  description: >-
                    Timers, orders and estimates that must outlive a restart. It is not meant to be
                    read or edited by others.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready; Conflict where something older has one of its pools; NewNodesFaulty where
                    a pool's new nodes keep failing one check.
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
