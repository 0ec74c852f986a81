# A plain Prometheus rule file, which the chart wraps in a PrometheusRule. Only the leader reports
# on the fleet, so rules drop the replica's labels, and look back far enough to span a failover.
groups:
  - name: goodput
    rules:
      - alert: GoodputNodeFaulty
        expr: |
          time() - min without (instance, pod, reason, scope) (
            last_over_time(goodput_node_fault_start_timestamp_seconds{scope="Node",check!="RaidSyncing"}[2m])
            and on (instance, node) last_over_time(goodput_node_healthy[2m]) == 0
          ) > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has failed {{ $labels.check }} for {{ $value | humanizeDuration }}."
          runbook: "Run `kubectl goodput explain node/{{ $labels.node }}` for the evidence and the repair."
          runbook_url: docs/on-call.md#goodputnodefaulty

      - alert: GoodputPoolWasteful
        expr: |
          sum without (instance, pod, bucket, cause) (rate(goodput_pool_gpu_seconds_total{bucket="badput"}[15m]))
          / sum without (instance, pod, bucket, cause) (rate(goodput_pool_gpu_seconds_total{bucket!="unmeasured"}[15m]))
          > 0.3
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Pods waste {{ $value | humanizePercentage }} of the GPU time of {{ $labels.pool }}."
          runbook: "Run `kubectl goodput explain pool/{{ $labels.pool }}`, and start with the most expensive cause."
          runbook_url: docs/on-call.md#goodputpoolwasteful

      - alert: GoodputWorkloadHung
        expr: |
          time() - min without (instance, pod) (
            last_over_time(goodput_workload_stall_start_timestamp_seconds[2m])
          ) > 1800
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.workload }} has kept GPUs busy and produced nothing for {{ $value | humanizeDuration }}."
          runbook: "Look in its logs for a stuck collective or read, then restart it from its last checkpoint."
          runbook_url: docs/on-call.md#goodputworkloadhung

      - alert: GoodputLongHold
        expr: |
          time() - min without (instance, pod) (
            last_over_time(goodput_autoscaler_hold_start_timestamp_seconds[2m])
          ) > 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.workload }} has waited {{ $value | humanizeDuration }} for nodes: {{ $labels.reason }}."
          runbook: "Run `kubectl describe poolautoscaler {{ $labels.autoscaler }}`: its decision says what would end the hold."
          runbook_url: docs/on-call.md#goodputlonghold

      - alert: GoodputReplacingStopped
        expr: max without (instance, pod) (last_over_time(goodput_autoscaler_replacing_stopped[2m]))
        labels: {severity: critical}
        annotations:
          summary: "New nodes of {{ $labels.autoscaler }} keep failing {{ $labels.check }}, so none is bought or replaced."
          runbook: "Fix the nodes' image or the check's rule, then edit the GPUPool to start again."
          runbook_url: docs/on-call.md#goodputreplacingstopped

      - alert: GoodputTaintBudgetFull
        expr: |
          max without (instance, pod, standing) (
            last_over_time(goodput_policy_taints{standing="HeldByBudget"}[2m])
          ) > 0
          unless max without (instance, pod) (last_over_time(goodput_policy_widespread_rules[2m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The budget of {{ $labels.policy }} is full. Faulty nodes left untainted: {{ $value }}."
          runbook: "Run `kubectl goodput nodes`. Many similar faults suggest one cause or a wrong rule; otherwise repair nodes or raise spec.budget."
          runbook_url: docs/on-call.md#goodputtaintbudgetfull

      - alert: GoodputRuleWidespread
        expr: max without (instance, pod) (last_over_time(goodput_policy_widespread_rules[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A rule of {{ $labels.policy }} fires on most of its nodes, so it taints none."
          runbook: "Run `kubectl goodput status`, which names the rule. Look for a mistake in it, or a cause that the nodes share."
          runbook_url: docs/on-call.md#goodputrulewidespread

      - alert: GoodputTaintUnknown
        expr: |
          time() - min without (instance, pod) (
            last_over_time(goodput_node_taint_unknown_start_timestamp_seconds[2m])
          ) > 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} stays tainted because {{ $labels.check }} has had no signal for {{ $value | humanizeDuration }}."
          runbook: "Bring back the node's exporter, which must tolerate the taint, or run `kubectl goodput snooze {{ $labels.node }}`."
          runbook_url: docs/on-call.md#goodputtaintunknown

      - alert: GoodputPoolUnmeasured
        expr: |
          sum without (instance, pod, bucket, cause) (last_over_time(goodput_pool_gpus{bucket="unmeasured"}[2m]))
          / sum without (instance, pod, bucket, cause) (last_over_time(goodput_pool_gpus[2m]))
          > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the GPUs of {{ $labels.pool }} have no telemetry."
          runbook: "Run `kubectl goodput doctor` for the missing signals and the setting that adds each."
          runbook_url: docs/on-call.md#goodputpoolunmeasured

      - alert: GoodputTelemetryFailing
        expr: |
          min without (instance, pod) (
            goodput_telemetry_failing_targets / goodput_telemetry_targets > 0.1
            or 1 - goodput_telemetry_prometheus_up > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Goodput cannot read {{ $value | humanizePercentage }} of a telemetry source, so it misses faults there."
          runbook: "The operator's log names each target and its error. Check the exporters, Prometheus and NetworkPolicies."
          runbook_url: docs/on-call.md#goodputtelemetryfailing

      - alert: GoodputPauseForgotten
        expr: |
          time() - min without (instance, pod) (
            last_over_time(goodput_pause_start_timestamp_seconds[2m])
          ) > 2 * 3600
          unless max without (instance, pod) (
            last_over_time(goodput_pause_end_timestamp_seconds[2m])
          ) - time() < 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The Pause {{ $labels.pause }} has stopped Goodput for {{ $value | humanizeDuration }}, and does not end within a day."
          runbook: "Run `kubectl goodput status` for its reason. Then `kubectl goodput resume`, or give it an end with `kubectl goodput pause --for`."
          runbook_url: docs/on-call.md#goodputpauseforgotten

      - alert: GoodputTierNotScaling
        expr: goodput_tier_scaling_ready == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Something has hindered scaling the tier {{ $labels.tier }} for an hour."
          runbook: "Run `kubectl goodput explain tier/{{ $labels.tier }}`, which names the cause."
          runbook_url: docs/on-call.md#goodputtiernotscaling

      # With no leader nothing counts the gates, so this takes the last count that any leader gave.
      - alert: GoodputGatesUnserved
        expr: |
          last_over_time(max(goodput_gated_pods)[1d:1m]) > 0
          and on () absent(goodput_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No operator serves Goodput's scheduling gate. Pods that waited there when the last one stopped: {{ $value }}."
          runbook: "Start the operator again, or let the pods through with `kubectl goodput cleanup`, which also lifts Goodput's taints."
          runbook_url: docs/on-call.md#goodputgatesunserved

      - alert: GoodputNoLeader
        expr: absent(goodput_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No replica of Goodput leads, so taints stay as they are and gated pods wait."
          runbook: "Check the operator's pods, their logs and the Lease goodput-operator, and that Prometheus scrapes them."
          runbook_url: docs/on-call.md#goodputnoleader
