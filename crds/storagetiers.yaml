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
          jsonPath: .spec.throughput.sharedMBps
        - name: Saturated
          type: string
          jsonPath: .status.conditions[?(@.type=="Saturated")].status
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
            status:
              description: How heavily it is used.
              type: object
              properties:
                nodes:
                  description: The nodes of the pools that name it.
                  type: integer
                measuredNodes:
                  description: Those whose reads are measured.
                  type: integer
                readMBps:
                  description: What they read together.
                  type: number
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
                  description: Ready, and Saturated while its shared bandwidth is used up.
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
