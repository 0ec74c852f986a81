apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadautoscalers.goodput.dev
spec:
  group: goodput.dev
  scope: Namespaced
  names:
    kind: WorkloadAutoscaler
    plural: workloadautoscalers
    singular: workloadautoscaler
    shortNames: [was]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: .spec.scaleTargetRef.name
        - name: Goal
          type: string
          jsonPath: .spec.goal
        - name: Mode
          type: string
          jsonPath: .spec.mode
        - name: Current
          type: integer
          jsonPath: .status.currentReplicas
        - name: Desired
          type: integer
          jsonPath: .status.desiredReplicas
        - name: Stalled
          type: integer
          jsonPath: .status.stalledReplicas
        - name: Action
          type: string
          jsonPath: .status.decision.action
        - name: Reason
          type: string
          jsonPath: .status.decision.reason
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Message
          type: string
          jsonPath: .status.decision.message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            Sizes a GPU workload in place of an HPA on GPU utilisation, and does not
            take a storage stall for load.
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
              description: What to size, and by what.
              type: object
              required: [scaleTargetRef, maxReplicas]
              x-kubernetes-validations:
                - rule: >-
                    self.minReplicas <= self.maxReplicas
                  message: minReplicas must not exceed maxReplicas
                - rule: >-
                    !has(self.load) || self.goal == 'Serving'
                  message: load is for the goal Serving
                - rule: >-
                    !has(self.training) || self.goal == 'Training'
                  message: training is for the goal Training
              properties:
                scaleTargetRef:
                  description: Anything in this namespace with a scale subresource.
                  type: object
                  required: [apiVersion, kind, name]
                  properties:
                    apiVersion:
                      description: Such as apps/v1.
                      type: string
                      pattern: '^([a-z0-9][-.a-z0-9]*/)?[a-z][-a-z0-9]*$'
                      maxLength: 317
                    kind:
                      description: Such as Deployment.
                      type: string
                      minLength: 1
                      maxLength: 63
                    name:
                      description: Its name.
                      type: string
                      pattern: '^[a-z0-9][-.a-z0-9]*$'
                      maxLength: 253
                mode:
                  description: >-
                    Observe reports and exports the count that Enforce would set.
                  type: string
                  enum: [Observe, Enforce]
                  default: Observe
                minReplicas:
                  description: The fewest replicas.
                  type: integer
                  minimum: 1
                  maximum: 1000000
                  default: 1
                maxReplicas:
                  description: The most replicas.
                  type: integer
                  minimum: 1
                  maximum: 1000000
                goal:
                  description: >-
                    Serving keeps the load at its target. Training grows the job while that
                    pays.
                  type: string
                  enum: [Serving, Training]
                  default: Serving
                targetUtilization:
                  description: >-
                    For Serving with no load gauge: the mean GPU utilisation of the replicas
                    that are not stalled. 0.7 by default.
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                  maximum: 1
                load:
                  description: >-
                    For Serving: a gauge on each replica's own /metrics, followed in place
                    of utilisation.
                  type: object
                  required: [metric, port, targetPerReplica]
                  properties:
                    metric:
                      description: The gauge's name. Its series are summed.
                      type: string
                      pattern: '^[a-zA-Z_:][a-zA-Z0-9_:]*$'
                      maxLength: 256
                    port:
                      description: The pod's port.
                      type: integer
                      minimum: 1
                      maximum: 65535
                    targetPerReplica:
                      description: The mean to keep.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                maxCostPerProductiveGPUHour:
                  description: No replica is added whose productive GPU-hours cost more.
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                  maximum: 1000000000
                training:
                  description: >-
                    For Training: how each size is judged.
                  type: object
                  properties:
                    startupGrace:
                      description: >-
                        How long the job is left to settle once all its replicas are ready; 20
                        intervals by default.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                          message: must be a duration such as 90s or 1h30m
                    window:
                      description: How long it is then measured; 20 intervals by default.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                          message: must be a duration such as 90s or 1h30m
                    retryAfter:
                      description: When a size that did not pay is tried again; 1h by default.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^(0|([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+)$')
                          message: must be a duration such as 90s or 1h30m
                behavior:
                  description: As a HorizontalPodAutoscaler's.
                  type: object
                  properties:
                    scaleUp:
                      description: For adding replicas.
                      type: object
                      properties:
                        stabilizationWindowSeconds:
                          description: >-
                            The count rises only as far as all the advice of this long agrees. By
                            default 3 intervals for Serving, and 0 for Training.
                          type: integer
                          minimum: 0
                          maximum: 3600
                        tolerance:
                          description: >-
                            How far the load may be from its target, as a share, without a change;
                            0.1 by default.
                          type: number
                          minimum: 0
                          maximum: 1
                        selectPolicy:
                          description: >-
                            Whether the policy that allows most counts, or the one that allows
                            least; Max by default.
                          type: string
                          enum: [Max, Min, Disabled]
                        policies:
                          description: By default 4 pods or 100% in 15 seconds.
                          type: array
                          minItems: 1
                          maxItems: 16
                          items:
                            type: object
                            required: [type, value, periodSeconds]
                            properties:
                              type:
                                description: What the value counts.
                                type: string
                                enum: [Pods, Percent]
                              value:
                                description: The most change in one period.
                                type: integer
                                minimum: 1
                                maximum: 1000000
                              periodSeconds:
                                description: The period.
                                type: integer
                                minimum: 1
                                maximum: 1800
                    scaleDown:
                      description: For removing them.
                      type: object
                      properties:
                        stabilizationWindowSeconds:
                          description: >-
                            The count falls only as far as all the advice of this long agrees. By
                            default 300 for Serving, and 0 for Training.
                          type: integer
                          minimum: 0
                          maximum: 3600
                        tolerance:
                          description: >-
                            How far the load may be from its target, as a share, without a change;
                            0.1 by default.
                          type: number
                          minimum: 0
                          maximum: 1
                        selectPolicy:
                          description: >-
                            Whether the policy that allows most counts, or the one that allows
                            least; Max by default.
                          type: string
                          enum: [Max, Min, Disabled]
                        policies:
                          description: By default 100% in 15 seconds.
                          type: array
                          minItems: 1
                          maxItems: 16
                          items:
                            type: object
                            required: [type, value, periodSeconds]
                            properties:
                              type:
                                description: What the value counts.
                                type: string
                                enum: [Pods, Percent]
                              value:
                                description: The most change in one period.
                                type: integer
                                minimum: 1
                                maximum: 1000000
                              periodSeconds:
                                description: The period.
                                type: integer
                                minimum: 1
                                maximum: 1800
            status:
              description: What it sees and does.
              type: object
              properties:
                currentReplicas:
                  description: What the target's spec asks for.
                  type: integer
                desiredReplicas:
                  description: What it should ask for.
                  type: integer
                stalledReplicas:
                  description: Those whose GPUs wait for storage.
                  type: integer
                decision:
                  description: What is done, and why.
                  type: object
                  properties:
                    action:
                      description: Hold means that the count would move but for the reason.
                      type: string
                      enum: [None, Hold, ScaleUp, ScaleDown]
                    reason:
                      description: One word, such as StorageBound.
                      type: string
                    message:
                      description: The figures behind it.
                      type: string
                baseline:
                  description: >-
                    What a training job yielded before the replica that is on trial.
                  type: object
                  properties:
                    replicas:
                      description: Its size then.
                      type: integer
                    productiveGPUs:
                      description: >-
                        Its GPUs, times their productive fraction and relative speed.
                      type: number
                    workingPower:
                      description: >-
                        Its GPUs, times the share of their limit that they draw above the waiting
                        level.
                      type: number
                    progressPerSecond:
                      description: The sum of its pods' progress counters, as a rate.
                      type: number
                    hourlyCost:
                      description: What its GPUs cost.
                      type: number
                setback:
                  description: A size that did not pay.
                  type: object
                  properties:
                    replicas:
                      description: The size.
                      type: integer
                    at:
                      description: When that was found.
                      type: string
                      format: date-time
                    message:
                      description: The figures behind it.
                      type: string
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready, and Conflict where an HPA or an older WorkloadAutoscaler has the
                    target.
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
