# What a scenario's file may hold. docs/simulator.md gives each field's meaning and default.
type: object
x-types:
  - &text {type: string, maxLength: 4096}
  - &amount {type: number, minimum: 0, maximum: 1e9}
  - &positive {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1e9}
  - &share {type: number, minimum: 0, maximum: 1}
  - &nodes {type: integer, minimum: 0, maximum: 5000}
  - &range {type: object, required: [min, max], properties: {min: *amount, max: *amount}}
  - &slowdown
    type: object
    properties:
      share: {type: number, minimum: 0, maximum: 0.9}
      lasts: *text
      bandwidthShare: {type: number, minimum: 0.001, maximum: 1}
properties:
  name: *text
  base:
    type: string
    enum: [balanced, bursty, storage-stressed, harsh, incident, storage-elastic, cache-elastic, two-teams]
  duration: *text
  tick: *text
  node:
    type: object
    properties:
      gpus: {type: integer, minimum: 1, maximum: 72}
      cpus: *positive
      memoryGiB: *positive
      hourly: *positive
      storageHourly: *amount
      readMBps: *positive
      boot: *text
  storage:
    type: object
    properties:
      sharedMBps: *positive
      declared: {type: boolean}
      cacheHitShare: {type: number, minimum: 0, maximum: 0.999}
      firstEpoch: *text
      scaling:
        type: object
        properties:
          steps: {type: array, minItems: 1, maxItems: 64, items: *positive}
          hourlyPerMBps: *amount
          replicas:
            type: object
            required: [min, max, sharedMBps, hourly]
            properties:
              min: &replicas {type: integer, minimum: 1, maximum: 200}
              max: *replicas
              sharedMBps: *positive
              hourly: *amount
          start: *positive
          changeTakes: *text
          changeEvery: *text
          unneededFor: *text
          refill: *text
          maxHourlyCost: *amount
  jobs:
    type: object
    properties:
      trace: *text
      offeredGPUs: *amount
      medianWork: *text
      sigma: {type: number, minimum: 0.01, maximum: 3}
      sizes:
        type: array
        minItems: 1
        maxItems: 32
        items:
          type: object
          required: [gpus, weight]
          properties: {gpus: {type: integer, minimum: 1, maximum: 40000}, weight: *positive}
      appetites:
        type: array
        minItems: 1
        maxItems: 32
        items:
          type: object
          required: [mbpsPerGPU, weight]
          properties: {mbpsPerGPU: *amount, weight: *positive}
      cpusPerGPU: *range
      memoryGiBPerGPU: *range
      burstEvery: *text
      burstLasts: *text
      checkpointEvery: *text
      evictable: {type: boolean}
      teams:
        type: array
        minItems: 1
        maxItems: 32
        items:
          type: object
          required: [name, weight]
          properties: {name: *text, weight: *positive}
  service:
    type: object
    properties: {replicas: *nodes, load: *share, mbpsPerGPU: *amount}
  faults:
    type: object
    properties:
      trace: *text
      traceNodes: {type: integer, minimum: 1, maximum: 100000}
      rebuilds: *slowdown
      throttles: *slowdown
      scripted:
        type: array
        maxItems: 10000
        items:
          type: object
          required: [kind, node, at, lasts]
          properties:
            kind: {type: string, enum: [Rebuild, Throttle, Outage]}
            node: *nodes
            at: *text
            lasts: *text
  telemetry:
    type: object
    properties:
      interval: *text
      noise: *share
      missing: *share
      waitingPower: *share
      workingPower: *share
      spinningImages: *share
      lowPowerImages: *share
  scaling:
    type: object
    properties:
      initialNodes: *nodes
      maxNodes: *nodes
      ceiling: *positive
      maxHold: *text
      keepHolding: {type: boolean}
      evacuate: {type: string, enum: [Never, WhenCheaper, Always]}
  placement:
    type: object
    properties:
      nodes: {type: integer, minimum: 1, maximum: 5000}
      offeredGPUs: *amount
