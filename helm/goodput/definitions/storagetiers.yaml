apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: storagetiers.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: StorageTier
    plural: storagetiers
    singular: storagetier
    shortNames: [tier]
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Per-Node
          type: number
          jsonPath: .spec.price.perNodeHourly
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: Read-MB/s
          type: number
          jsonPath: .status.readMBps
        - name: Shared-MB/s
          type: number
          jsonPath: .status.sharedMBps
        - name: Saturated
          type: string
          jsonPath: .status.conditions[?(@.type=="Saturated")].status
        - name: Decision
          type: string
          jsonPath: .status.decision.action
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            A kind of storage that GPU nodes read from, with its price and
            bandwidth.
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
              description: What the storage costs and can deliver.
              type: object
              required: [price]
              x-kubernetes-validations:
                - rule: "!has(self.preload) || has(self.volumes)"
                  message: preload needs volumes
              properties:
                price:
                  description: In the cluster's one currency.
                  type: object
                  properties:
                    perNodeHourly:
                      description: For each node that uses it.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                      default: 0
                    fixedHourly:
                      description: For the whole tier, split evenly over its nodes.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                      default: 0
                throughput:
                  description: Read bandwidth, in decimal megabytes a second.
                  type: object
                  properties:
                    perNodeMBps:
                      description: What one node can read.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                    sharedMBps:
                      description: What all its nodes can read together.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                traffic:
                  description: >-
                    How its reads are recognised on a node. By default they are what the
                    node's network file systems read or, if it has none, what its physical
                    interfaces receive.
                  type: object
                  properties:
                    interfaces:
                      description: Network interfaces, as globs.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                    devices:
                      description: Block devices, as globs.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                    mounts:
                      description: NFS exports or gcsfuse mounts, as globs.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                volumes:
                  description: >-
                    A pod reads from this tier if one of its volumes matches any of these. A
                    pod that matches no tier reads from its pool's.
                  type: object
                  properties:
                    storageClasses:
                      description: The classes of its claims.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    csiDrivers:
                      description: The drivers of its volumes.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    nfsServers:
                      description: The servers of its NFS volumes, as those name them.
                      type: array
                      maxItems: 64
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                scaling:
                  description: >-
                    Buys bandwidth where that wins back more GPU time than it costs, and
                    gives back what is not needed. The shared bandwidth is then the present
                    step's, and its price is split as fixedHourly is.
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.volumeAttributes) != has(self.replicas)
                      message: must name exactly one of volumeAttributes and replicas
                  properties:
                    mode:
                      description: Observe writes only this status and Events.
                      type: string
                      enum: [Observe, Enforce]
                      default: Observe
                    window:
                      description: How long a shortage must last.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 5m
                      default: 5m
                    changeEvery:
                      description: >-
                        The least time between changes. Unless it is set, 6h for a volume and
                        10m for replicas.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 6h
                    unneededFor:
                      description: >-
                        How long a lower step must have sufficed, if that is longer than
                        changeEvery.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 1h
                      default: 1h
                    maxHourlyCost:
                      description: No dearer step is taken, or kept.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                    volumeAttributes:
                      description: A ladder of VolumeAttributesClasses for one claim.
                      type: object
                      required: [claim, steps]
                      properties:
                        claim:
                          description: The PersistentVolumeClaim.
                          type: object
                          required: [namespace, name]
                          properties:
                            namespace:
                              description: Its namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                            name:
                              description: Its name.
                              type: string
                              minLength: 1
                              maxLength: 253
                        steps:
                          description: In any order.
                          type: array
                          minItems: 1
                          maxItems: 64
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [className]
                          items:
                            type: object
                            required: [className, sharedMBps, hourly]
                            properties:
                              className:
                                description: The VolumeAttributesClass.
                                type: string
                                minLength: 1
                                maxLength: 253
                              sharedMBps:
                                description: What all readers get together with it.
                                type: number
                                minimum: 0
                                exclusiveMinimum: true
                                maximum: 1000000000000
                              hourly:
                                description: What it costs.
                                type: number
                                minimum: 0
                                maximum: 1000000000
                    replicas:
                      description: A ladder of replica counts for a cache.
                      type: object
                      required: [scaleTargetRef, max, perReplica]
                      x-kubernetes-validations:
                        - rule: self.min <= self.max
                          message: min must not exceed max
                      properties:
                        scaleTargetRef:
                          description: Any object with a scale subresource.
                          type: object
                          required: [apiVersion, kind, namespace, name]
                          properties:
                            apiVersion:
                              description: Such as data.fluid.io/v1alpha1.
                              type: string
                              minLength: 1
                              maxLength: 253
                            kind:
                              description: Such as AlluxioRuntime.
                              type: string
                              minLength: 1
                              maxLength: 253
                            namespace:
                              description: Its namespace.
                              type: string
                              minLength: 1
                              maxLength: 253
                            name:
                              description: Its name.
                              type: string
                              minLength: 1
                              maxLength: 253
                        min:
                          description: The fewest replicas.
                          type: integer
                          minimum: 1
                          maximum: 1000
                          default: 1
                        max:
                          description: The most.
                          type: integer
                          minimum: 1
                          maximum: 1000
                        perReplica:
                          description: What each replica adds.
                          type: object
                          required: [sharedMBps, hourly]
                          properties:
                            sharedMBps:
                              description: To the shared bandwidth.
                              type: number
                              minimum: 0
                              exclusiveMinimum: true
                              maximum: 1000000000000
                            hourly:
                              description: To the price.
                              type: number
                              minimum: 0
                              maximum: 1000000000
                        refill:
                          description: From a new replica's start until it is full.
                          type: string
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                              message: must be a duration such as 20m
                          default: 20m
                shares:
                  description: >-
                    While the tier is full, admission goes to the team that is furthest
                    below its share. A namespace in no share is a team of its own, of weight
                    1.
                  type: array
                  maxItems: 64
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: >-
                          has(self.namespaceSelector) || has(self.localQueues)
                        message: needs namespaceSelector or localQueues
                    properties:
                      name:
                        description: The team.
                        type: string
                        minLength: 1
                        maxLength: 253
                      localQueues:
                        description: Kueue's LocalQueues. Their jobs are in it, whatever their namespace is in.
                        type: array
                        maxItems: 64
                        items:
                          type: object
                          required: [namespace, name]
                          properties:
                            namespace:
                              description: The queue's namespace.
                              type: string
                            name:
                              description: The queue's name.
                              type: string
                      namespaceSelector:
                        description: Its namespaces. A namespace is in the first share that selects it.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that a namespace must have.
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            description: Requirements that a namespace must meet.
                            type: array
                            maxItems: 16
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
                      weight:
                        description: Its part of the bandwidth that is not reserved.
                        type: number
                        minimum: 0.01
                        maximum: 1000000
                        default: 1
                      reservedMBps:
                        description: >-
                          Its workloads are not held for the tier while they want no more than
                          this. Others borrow it while it is unused.
                        type: number
                        minimum: 0
                        maximum: 1000000000000
                        default: 0
                preload:
                  description: >-
                    Loads a cold Fluid Dataset among this tier's volumes while its job
                    waits. It needs the chart's permissions.storage.
                  type: object
                  properties:
                    timeout:
                      description: The longest that a job waits for its data.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]*[.]?[0-9]+(s|m|h))+$')
                          message: must be a duration such as 30m
                      default: 30m
                    sourceMBps:
                      description: >-
                        How fast a load reads. With it, a job's new nodes are ordered so as to
                        come when the load ends. Without it they are ordered at once.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                      maximum: 1000000000000
            status:
              description: How heavily it is used, and how large it is.
              type: object
              properties:
                nodes:
                  description: The nodes of the pools that name it, and those whose pods mount it.
                  type: integer
                measuredNodes:
                  description: Those whose reads are measured.
                  type: integer
                readMBps:
                  description: What they read together.
                  type: number
                sharedMBps:
                  description: >-
                    Its shared bandwidth: the declared one, or the present step's as far as
                    that is believed.
                  type: number
                step:
                  description: The present class, or number of replicas.
                  type: string
                stepHourly:
                  description: What that step costs.
                  type: number
                provenMBps:
                  description: The bandwidth before the last step up, until more has been measured.
                  type: number
                wantedMBps:
                  description: What its running and held readers would read.
                  type: number
                decision:
                  description: What is done about its size, or in Observe mode would be.
                  type: object
                  properties:
                    action:
                      type: string
                      enum: [None, ScaleUp, ScaleDown, Hold]
                    reason:
                      type: string
                    message:
                      type: string
                nextChange:
                  description: No change is made before then.
                  type: string
                  format: date-time
                lastChange:
                  description: The last change that finished, whoever made it.
                  type: object
                  properties:
                    from:
                      type: string
                    to:
                      type: string
                    at:
                      type: string
                      format: date-time
                    expectedMBps:
                      description: The reads that a step up was bought for.
                      type: number
                    measuredMBps:
                      description: The most that was read after it.
                      type: number
                    result:
                      description: >-
                        Of a step up: Unproven until its readers want more than the step below
                        gave, and then Confirmed or LimitElsewhere.
                      type: string
                heaviestReaders:
                  description: The five workloads that read most from it.
                  type: array
                  items:
                    type: object
                    properties:
                      workload:
                        type: object
                        properties:
                          kind:
                            type: string
                          namespace:
                            type: string
                          name:
                            type: string
                      readMBps:
                        type: number
                shares:
                  description: The 20 teams that want most of it.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The share, or the namespace.
                        type: string
                      wantedMBps:
                        description: What its running readers would read.
                        type: number
                      shareMBps:
                        description: What it is due, given what the others want.
                        type: number
                memory:
                  description: >-
                    Changes and demand that must outlive a restart. It is not meant to be
                    read or edited by others.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                appetites:
                  description: What the 100 hungriest images have been measured to read from it.
                  type: array
                  items:
                    type: object
                    properties:
                      image:
                        type: string
                      mbpsPerGPU:
                        description: What keeps one GPU productive.
                        type: number
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready; Saturated while its shared bandwidth is used up; and, with
                    spec.scaling, ScalingReady.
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
