apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodehealthpolicies.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: NodeHealthPolicy
    plural: nodehealthpolicies
    singular: nodehealthpolicy
    shortNames: [nhp]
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
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: Faulty
          type: integer
          jsonPath: .status.faulty
        - name: Tainted
          type: integer
          jsonPath: .status.tainted
        - name: Would-Taint
          type: integer
          jsonPath: .status.wouldTaint
        - name: Held
          type: integer
          jsonPath: .status.heldByBudget
        - name: Unknown
          type: integer
          jsonPath: .status.unknown
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            Keeps new work off nodes whose hardware is degraded, by tainting them
            within a budget.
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
              description: Which nodes to watch, and what to do about a fault.
              type: object
              required: [nodeSelector]
              properties:
                nodeSelector:
                  description: >-
                    The nodes that it governs. Where two policies select one node, the older
                    has it.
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
                mode:
                  description: >-
                    Observe reports what Enforce would do, and writes nothing on a Node.
                  type: string
                  enum: [Observe, Enforce]
                  default: Observe
                rules:
                  description: >-
                    Each changes one check's defaults. Checks that are not named keep
                    theirs.
                  type: array
                  maxItems: 32
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [check]
                  items:
                    type: object
                    required: [check]
                    x-kubernetes-validations:
                      - rule: >-
                          !has(self.effect) || self.effect == 'None' || self.check in
                          ['RaidDegraded', 'NvmeFailing', 'MountStalled', 'NvmeThermal',
                          'GpuThermal', 'SlowDisk', 'PauseStorm', 'RaidSyncing',
                          'GpuXid', 'GpuMemory', 'GpuMissing', 'FabricDegraded']
                        message: this check reports load, not a fault of the node, so it cannot taint
                    properties:
                      check:
                        description: The check.
                        type: string
                        enum:
                          - GpuXid
                          - GpuMemory
                          - GpuMissing
                          - RaidDegraded
                          - NvmeFailing
                          - MountStalled
                          - NvmeThermal
                          - GpuThermal
                          - FabricDegraded
                          - SlowDisk
                          - PauseStorm
                          - RaidSyncing
                          - RemoteStorageSlow
                          - ColdCache
                          - DirtyThrottle
                          - SmallReads
                          - IoSaturated
                          - TailLatency
                          - StackBound
                          - CopyBound
                          - GpuStalled
                      effect:
                        description: The taint's effect, or None for no taint.
                        type: string
                        enum: [NoSchedule, PreferNoSchedule, None]
                      for:
                        description: >-
                          How long the fault must last before the node is tainted; for GpuStalled,
                          before it is reported.
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                            message: must be a duration such as 90s or 1h30m
                      clearAfter:
                        description: >-
                          How long the check must be healthy before the taint goes; 5m by default.
                          It doubles for each repeat within a day.
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                            message: must be a duration such as 90s or 1h30m
                      ignoreDevices:
                        description: >-
                          Arrays, drives, GPUs, mounts or interfaces to leave out, as globs.
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          minLength: 1
                          maxLength: 256
                customRules:
                  description: >-
                    Checks of your own, on a scraped metric or a node condition.
                  type: array
                  maxItems: 32
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: >-
                          has(self.metric) != has(self.nodeCondition)
                        message: needs exactly one of metric and nodeCondition
                      - rule: >-
                          !(self.name in ['RaidDegraded', 'NvmeFailing', 'MountStalled',
                          'NvmeThermal', 'GpuThermal', 'SlowDisk', 'PauseStorm', 'RaidSyncing',
                          'RemoteStorageSlow', 'ColdCache', 'DirtyThrottle', 'SmallReads',
                          'IoSaturated', 'TailLatency', 'StackBound', 'CopyBound',
                          'GpuStalled', 'Unexplained'])
                        message: the name belongs to a built-in check
                    properties:
                      name:
                        description: >-
                          The check's name, the taint's value, and the end of the condition's
                          type.
                        type: string
                        pattern: '^[A-Za-z][A-Za-z0-9]*$'
                        maxLength: 56
                      metric:
                        description: >-
                          Faulty when any matching series of the node is outside the bounds.
                        type: object
                        required: [name]
                        x-kubernetes-validations:
                          - rule: >-
                              has(self.above) || has(self.below)
                            message: needs above or below
                        properties:
                          name:
                            description: The metric's name.
                            type: string
                            pattern: '^[a-zA-Z_:][a-zA-Z0-9_:]*$'
                            maxLength: 256
                          labels:
                            description: Labels that a series must have.
                            type: object
                            additionalProperties:
                              type: string
                          rate:
                            description: Judge a counter's rise per second.
                            type: boolean
                          above:
                            description: Faulty above this.
                            type: number
                          below:
                            description: Faulty below this.
                            type: number
                      nodeCondition:
                        description: Faulty while the node has this condition.
                        type: object
                        required: [type]
                        x-kubernetes-validations:
                          - rule: >-
                              !self.type.startsWith('Goodput')
                            message: must not be one of Goodput's own conditions
                        properties:
                          type:
                            description: The condition's type.
                            type: string
                            minLength: 1
                            maxLength: 316
                          status:
                            description: The status that means a fault.
                            type: string
                            enum: ["True", "False", Unknown]
                            default: "True"
                      effect:
                        description: >-
                          The taint's effect. By default None, which only explains losses.
                        type: string
                        enum: [NoSchedule, PreferNoSchedule, None]
                      for:
                        description: How long the fault must last before the node is tainted.
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                            message: must be a duration such as 90s or 1h30m
                      clearAfter:
                        description: >-
                          How long the check must be healthy before the taint goes; 5m by default.
                          It doubles for each repeat within a day.
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                            message: must be a duration such as 90s or 1h30m
                recoveryTest:
                  description: >-
                    A Job that puts a node under load once its check has been healthy for clearAfter.
                    The taint goes only if the Job succeeds and the check stays healthy.
                  type: object
                  required: [jobTemplate]
                  properties:
                    checks:
                      description: The checks whose taints wait for it.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        maxLength: 63
                      default: [NvmeThermal, GpuThermal]
                    jobTemplate:
                      description: >-
                        The Job's metadata and spec. Its name, namespace, node and deadline are set
                        by the operator.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: How long the Job may run; 30m by default.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 90s or 1h30m
                budget:
                  description: >-
                    Bounds on tainting. A worse fault takes the place of a lesser one, and releases
                    are never held up.
                  type: object
                  default: {}
                  properties:
                    maxTainted:
                      description: A count, or a share of the selected nodes, rounded up.
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      pattern: '^([0-9]{1,9}|100%|[0-9]{1,2}([.][0-9]+)?%)$'
                      default: 10%
                    maxNewPerMinute:
                      description: How many nodes may be tainted in any minute.
                      type: integer
                      minimum: 0
                      default: 10
                    perDomain:
                      description: A further cap for each zone, rack or other domain.
                      type: object
                      required: [topologyKey, maxTainted]
                      properties:
                        topologyKey:
                          description: The node label that names the domain.
                          type: string
                          minLength: 1
                        maxTainted:
                          description: >-
                            A count, or a share of the domain's selected nodes, rounded up.
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          pattern: '^([0-9]{1,9}|100%|[0-9]{1,2}([.][0-9]+)?%)$'
                evacuate:
                  description: >-
                    Whether running jobs are moved off a tainted node: never, when the loss
                    from staying exceeds the cost of a restart, or always.
                  type: string
                  enum: [Never, WhenCheaper, Always]
                  default: Never
            status:
              description: What the policy sees and does.
              type: object
              properties:
                nodes:
                  description: The nodes that it governs.
                  type: integer
                faulty:
                  description: Those with a fault of their own.
                  type: integer
                tainted:
                  description: Those that bear its taint.
                  type: integer
                wouldTaint:
                  description: Those that it would taint if it enforced.
                  type: integer
                heldByBudget:
                  description: Those left untainted because a budget is full or their rule is widespread.
                  type: integer
                unknown:
                  description: Those whose health is not known.
                  type: integer
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready; Conflict where an older policy has some of its nodes; and RuleWidespread
                    where a rule fires on over half of them, and so adds no taint.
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
