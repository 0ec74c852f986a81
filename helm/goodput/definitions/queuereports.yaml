apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queuereports.goodput.dev
spec:
  group: goodput.dev
  scope: Namespaced
  names:
    kind: QueueReport
    plural: queuereports
    singular: queuereport
    categories: [goodput]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Waiting
          type: integer
          jsonPath: .status.waiting
        - name: Updated
          type: date
          jsonPath: .status.updated
      schema:
        openAPIV3Schema:
          description: >-
            Why this namespace's GPU workloads wait, and until when. The operator writes one for
            each 200 of them, and deletes it once they no longer wait. `kubectl goodput queue` and
            `explain` read it.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              description: What the PoolAutoscalers have decided.
              type: object
              properties:
                updated:
                  description: When this was written. A running operator renews it every 5 minutes.
                  type: string
                  format: date-time
                paused:
                  description: Whether Goodput is paused, and so buys no node.
                  type: boolean
                waiting:
                  description: The number of decisions.
                  type: integer
                decisions:
                  description: One for each waiting workload, or for each of its gangs.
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
                      autoscaler:
                        description: The PoolAutoscaler that decided this.
                        type: string
                      enforced:
                        description: False where that autoscaler only observes, and holds nothing.
                        type: boolean
                      action:
                        description: Hold, ScaleUp while its nodes come, or None.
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
                        description: Its place in that queue, from 1, counting every namespace.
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
