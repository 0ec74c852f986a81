apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: costreports.goodput.dev
spec:
  group: goodput.dev
  scope: Cluster
  names:
    kind: CostReport
    plural: costreports
    singular: costreport
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Cost
          type: number
          jsonPath: .bill.cost
        - name: GPU-Hours
          type: number
          jsonPath: .bill.gpuHours
        - name: Through
          type: string
          jsonPath: .bill.through
      schema:
        openAPIV3Schema:
          description: >-
            The bill of the day or the month that it is named for, in UTC. The operator writes it,
            and `kubectl goodput cost --month` reads it.
          type: object
          required: [bill]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            bill:
              description: What was spent. It is not a status, so that a backup restores it.
              type: object
              required: [from, through, lines]
              properties:
                from:
                  description: Where the bill begins.
                  type: string
                  format: date-time
                through:
                  description: Where it ends so far. A month's report has only days that are over.
                  type: string
                  format: date-time
                cost:
                  description: The sum of the lines' costs.
                  type: number
                gpuHours:
                  description: The sum of the lines' GPU-hours.
                  type: number
                lines:
                  description: >-
                    A gzipped JSON list, with an item for each workload in each pool. An item names
                    its namespace, pool, workload, queue and labels, and gives GPU-hours and cost as
                    a pair for productive, idle, unmeasured and each cause of badput.
                  type: string
                  format: byte
                savings:
                  description: Estimates of what Goodput's actions saved.
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        description: Taint, Hold, ScaleDown or Storage.
                        type: string
                      observed:
                        description: The action was not taken, because of Observe mode.
                        type: boolean
                      tier:
                        description: The StorageTier that was scaled.
                        type: string
                      step:
                        description: The fixed step that the tier is compared with.
                        type: string
                      amount:
                        description: The money saved. It is negative for a loss.
                        type: number
