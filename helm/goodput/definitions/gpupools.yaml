apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpupools.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: GPUPool
    plural: gpupools
    singular: gpupool
    shortNames: [pool]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: Tier
          type: string
          jsonPath: .spec.storageTier
          priority: 1
        - name: Hourly
          type: number
          jsonPath: .status.economics.hourlyCost
        - name: Productive
          type: number
          jsonPath: .status.economics.productiveFraction
        - name: Per-Prod-Node-Hour
          type: number
          jsonPath: .status.economics.costPerProductiveHour
        - name: Per-Prod-GPU-Hour
          type: number
          jsonPath: .status.economics.costPerProductiveGPUHour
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
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            A set of like GPU nodes with their price. Its status says what a
            productive hour costs, and where the rest of the bill goes.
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
              description: Which nodes belong to it, and what they cost.
              type: object
              required: [nodeSelector]
              properties:
                nodeSelector:
                  description: >-
                    Its nodes. Where two pools select one node, the older has it.
                  type: object
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                        (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                      message: must not be empty, as that would select every node
                  properties:
                    matchLabels:
                      description: Labels that a node must have.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Requirements that a node must meet.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [key, operator]
                        x-kubernetes-validations:
                          - rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) &&
                              size(self.values) > 0)
                            message: In and NotIn need values; Exists and DoesNotExist take none
                        properties:
                          key:
                            description: The label's key.
                            type: string
                            minLength: 1
                          operator:
                            description: How the label relates to the values.
                            type: string
                            enum: [In, NotIn, Exists, DoesNotExist]
                          values:
                            description: For In and NotIn.
                            type: array
                            items:
                              type: string
                price:
                  description: >-
                    In the cluster's one currency. Without it only fractions are reported.
                  type: object
                  x-kubernetes-validations:
                    - rule: >-
                        has(self.nodeHourly) || has(self.overrides) || has(self.importFrom)
                      message: needs nodeHourly, overrides or importFrom
                  properties:
                    nodeHourly:
                      description: For one node that no override selects, without storage.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                    overrides:
                      description: Prices by label. The first that selects a node gives its price.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [nodeSelector, nodeHourly]
                        properties:
                          nodeSelector:
                            description: The nodes, such as the spot ones.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that a node must have.
                                type: object
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                description: Requirements that a node must meet.
                                type: array
                                maxItems: 64
                                items:
                                  type: object
                                  required: [key, operator]
                                  x-kubernetes-validations:
                                    - rule: >-
                                        (self.operator in ['In', 'NotIn']) == (has(self.values) &&
                                        size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                                  properties:
                                    key:
                                      description: The label's key.
                                      type: string
                                      minLength: 1
                                    operator:
                                      description: How the label relates to the values.
                                      type: string
                                      enum: [In, NotIn, Exists, DoesNotExist]
                                    values:
                                      description: For In and NotIn.
                                      type: array
                                      items:
                                        type: string
                          nodeHourly:
                            description: For one such node, without storage.
                            type: number
                            minimum: 0
                            maximum: 1000000000
                    importFrom:
                      description: >-
                        Where to read the price of a node that has none above. The chart's values
                        under `prices` say where that source is.
                      type: string
                      enum: [OpenCost, Karpenter]
                gpuResources:
                  description: >-
                    Further resource names under which GPUs are sold. They count in the whole
                    cluster. NVIDIA's and AMD's own names need no entry.
                  type: array
                  maxItems: 16
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: An extended resource, such as example.com/gpu.
                        type: string
                        maxLength: 317
                        pattern: ^[^/]+/[^/]+$
                      perCard:
                        description: How many units of it make one card.
                        type: integer
                        minimum: 1
                        default: 1
                storageTier:
                  description: The StorageTier that its nodes read from.
                  type: string
                relativeSpeed:
                  description: How much one of its GPUs does, against other pools' GPUs.
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                  default: 1
                power:
                  description: How power sizes the loss of a job that a known cause slows.
                  type: object
                  x-kubernetes-validations:
                    - rule: >-
                        self.waitingFraction < self.workingFraction
                      message: waitingFraction must be below workingFraction
                  properties:
                    limitWatts:
                      description: >-
                        The power limit, for GPUs whose telemetry has none. By default it comes
                        from a table by model.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                    waitingFraction:
                      description: At or below this share of its limit a GPU is waiting.
                      type: number
                      minimum: 0
                      maximum: 1
                      default: 0.22
                    workingFraction:
                      description: >-
                        The share that a well-fed GPU draws, for jobs whose own level is not known.
                      type: number
                      minimum: 0
                      maximum: 1
                      default: 0.6
                capacity:
                  description: What one node has, for the scheduler extender.
                  type: object
                  properties:
                    networkMBps:
                      description: Network bandwidth that pods may claim with goodput.dev/network-mbps.
                      type: number
                      minimum: 0
                    ioCPUs:
                      description: CPUs for moving data, which pods claim with goodput.dev/io-cpus.
                      type: number
                      minimum: 0
                warmup:
                  description: >-
                    A Job to run on each node that registers with the warm-up taint, which is lifted
                    when the Job ends or times out.
                  type: object
                  required: [jobTemplate]
                  properties:
                    jobTemplate:
                      description: >-
                        The Job's metadata and spec. Its name, namespace, node and deadline are set
                        by the operator.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: How long the Job may run; 10m by default.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 90s or 1h30m
                scaling:
                  description: >-
                    Its bounds, and how a PoolAutoscaler may resize it. With no provider, someone
                    else sets its size.
                  type: object
                  required: [maxNodes]
                  x-kubernetes-validations:
                    - rule: >-
                        self.minNodes <= self.maxNodes
                      message: minNodes must not exceed maxNodes
                    - rule: >-
                        self.committedNodes <= self.maxNodes
                      message: committedNodes must not exceed maxNodes
                    - rule: >-
                        (has(self.clusterAPI) ? 1 : 0) + (has(self.externalGRPC) ? 1 : 0) +
                        (has(self.clusterAutoscaler) ? 1 : 0) + (has(self.karpenter) ? 1 : 0) <= 1
                      message: must name at most one provider
                  properties:
                    minNodes:
                      description: The fewest nodes.
                      type: integer
                      minimum: 0
                      maximum: 1000000
                      default: 0
                    maxNodes:
                      description: The most nodes.
                      type: integer
                      minimum: 0
                      maximum: 1000000
                    maxSurge:
                      description: Nodes beyond the maximum, to stand in for faulty ones.
                      type: integer
                      minimum: 0
                      maximum: 1000000
                      default: 0
                    committedNodes:
                      description: Nodes that are paid for anyway.
                      type: integer
                      minimum: 0
                      maximum: 1000000
                      default: 0
                    faultyNodes:
                      description: What becomes of an empty faulty node.
                      type: string
                      enum: [Keep, Replace]
                      default: Keep
                    provisionTimeout:
                      description: >-
                        How long a new node may take to be ready with its GPUs. After that it is
                        cancelled, and the pool backs off.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: duration(self) >= duration('1s')
                          message: must be a duration of at least 1s, such as 15m
                      default: 15m
                    clusterAPI:
                      description: The Cluster API resource that holds its machines.
                      type: object
                      required: [namespace, name]
                      properties:
                        kind:
                          description: Its kind.
                          type: string
                          enum: [MachineDeployment, MachineSet, MachinePool]
                          default: MachineDeployment
                        namespace:
                          description: Its namespace.
                          type: string
                          minLength: 1
                        name:
                          description: Its name.
                          type: string
                          minLength: 1
                    externalGRPC:
                      description: >-
                        A node group of a server of Cluster Autoscaler's externalgrpc protocol.
                      type: object
                      required: [address, nodeGroup]
                      properties:
                        address:
                          description: The server's HOST:PORT.
                          type: string
                          pattern: '^([-.A-Za-z0-9]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$'
                          maxLength: 260
                        nodeGroup:
                          description: The group's id.
                          type: string
                          minLength: 1
                          maxLength: 1024
                        settleTime:
                          description: >-
                            How long a resize that got no answer may still take effect. The group is
                            left alone for that long.
                          type: string
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: >-
                                self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                              message: must be a duration such as 90s or 1h30m
                          default: 2m
                    clusterAutoscaler:
                      description: >-
                        A group that Cluster Autoscaler resizes. It is steered through the gRPC
                        expander.
                      type: object
                      required: [nodeGroup]
                      properties:
                        nodeGroup:
                          description: Cluster Autoscaler's id for it.
                          type: string
                          minLength: 1
                          maxLength: 1024
                    karpenter:
                      description: >-
                        A NodePool that Karpenter resizes. It is steered through its limits and
                        weight.
                      type: object
                      required: [nodePool]
                      properties:
                        nodePool:
                          description: Its name.
                          type: string
                          pattern: '^[a-z0-9][-.a-z0-9]*$'
                          maxLength: 253
                    template:
                      description: A new node's shape, for scaling from zero.
                      type: object
                      properties:
                        labels:
                          description: Its labels.
                          type: object
                          additionalProperties:
                            type: string
                        taints:
                          description: The taints that it keeps once it has started.
                          type: array
                          items:
                            type: object
                            required: [key, effect]
                            properties:
                              key:
                                description: The taint's key.
                                type: string
                              value:
                                description: Its value.
                                type: string
                              effect:
                                description: Its effect.
                                type: string
                                enum: [NoSchedule, PreferNoSchedule, NoExecute]
                        allocatable:
                          description: Its resources, as quantities.
                          type: object
                          additionalProperties:
                            x-kubernetes-int-or-string: true
            status:
              description: What it costs and produces.
              type: object
              properties:
                nodes:
                  description: Its nodes.
                  type: integer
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
                importedPrices:
                  description: The last good prices from spec.price.importFrom.
                  type: object
                  properties:
                    source:
                      description: OpenCost or Karpenter.
                      type: string
                    updated:
                      description: When the source last gave a price.
                      type: string
                      format: date-time
                    problem:
                      description: Why some price was not taken.
                      type: string
                    prices:
                      description: One for each kind of node, smoothed over hours.
                      type: array
                      items:
                        type: object
                        properties:
                          labels:
                            description: The labels that make the kind.
                            type: object
                            additionalProperties:
                              type: string
                          nodeHourly:
                            description: For one such node, without storage.
                            type: number
                advice:
                  description: >-
                    Tiers on which it would pay less, best first. Given only where its tier
                    causes a loss.
                  type: array
                  items:
                    type: object
                    properties:
                      storageTier:
                        description: The tier.
                        type: string
                      costPerProductiveHour:
                        description: What a productive node-hour would cost there.
                        type: number
                      savingPercent:
                        description: Against what it costs now.
                        type: integer
                      assumption:
                        description: What the estimate rests on.
                        type: string
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready, and Conflict where an older pool has some of its nodes.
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
