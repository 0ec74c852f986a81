apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pauses.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: Pause
    plural: pauses
    singular: pause
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Until
          type: string
          jsonPath: .spec.until
        - name: Untaint
          type: boolean
          jsonPath: .spec.untaint
        - name: Release
          type: boolean
          jsonPath: .spec.release
        - name: Reason
          type: string
          jsonPath: .spec.reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: >-
            The stop switch. While any Pause is in force, Goodput makes no new taint, eviction,
            resize or hold. Reports go on. `kubectl goodput pause` makes one.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: Why, for how long, and what to undo.
              type: object
              properties:
                reason:
                  description: For whoever finds Goodput paused. Reports repeat it.
                  type: string
                  maxLength: 256
                until:
                  description: When it ends by itself. Without this it lasts until it is deleted.
                  type: string
                  format: date-time
                untaint:
                  description: >-
                    Also lift the health taints that stand. A node that is still faulty afterwards
                    is tainted again.
                  type: boolean
                  default: false
                release:
                  description: Also let the held workloads through.
                  type: boolean
                  default: false
