# For `promtool test rules`, beside the rules as the chart renders them. Time starts at 0.
rule_files: [rules.yaml]
tests:
  - name: a hardware fault alerts once, across a failover and a change of reason
    interval: 1m
    input_series:
      - series: goodput_node_fault_start_timestamp_seconds{instance="a",node="gpu-17",check="RaidDegraded",reason="Degraded",scope="Node"}
        values: 0x6 stale
      - {series: 'goodput_node_healthy{instance="a",node="gpu-17"}', values: 0x6 stale}
      - series: goodput_node_fault_start_timestamp_seconds{instance="b",node="gpu-17",check="RaidDegraded",reason="Rebuilding",scope="Node"}
        values: _x8 0x4 stale
      - {series: 'goodput_node_healthy{instance="b",node="gpu-17"}', values: _x8 0x4 1x10}
      # Neither a symptom of load nor a scrub is a fault to repair.
      - series: goodput_node_fault_start_timestamp_seconds{instance="a",node="gpu-17",check="IoSaturated",scope="Workload"}
        values: 0x20
      - series: goodput_node_fault_start_timestamp_seconds{instance="a",node="gpu-17",check="RaidSyncing",scope="Node"}
        values: 0x20
      - series: goodput_node_fault_start_timestamp_seconds{instance="a",node="gpu-2",check="RaidSyncing",scope="Node"}
        values: 0x20
      - {series: 'goodput_node_healthy{instance="a",node="gpu-2"}', values: 1x20}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="GoodputNodeFaulty"}[20m])
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="GoodputNodeFaulty",alertstate="firing",severity="warning",node="gpu-17",check="RaidDegraded"}'
            value: 7
    alert_rule_test:
      - {alertname: GoodputNodeFaulty, eval_time: 5m}
      - alertname: GoodputNodeFaulty
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, node: gpu-17, check: RaidDegraded}
            exp_annotations:
              summary: gpu-17 has failed RaidDegraded for 10m 0s.
              runbook: Run `kubectl goodput explain node/gpu-17` for the evidence and the repair.
              runbook_url: docs/on-call.md#goodputnodefaulty
      - {alertname: GoodputNodeFaulty, eval_time: 16m}

  - name: waste is a share of what is measured, and idle GPUs are not waste
    interval: 1m
    input_series:
      - {series: 'goodput_pool_gpu_seconds_total{pool="h100",bucket="productive"}', values: 0+40x70}
      - {series: 'goodput_pool_gpu_seconds_total{pool="h100",bucket="badput",cause="ColdCache"}', values: 0+20x70}
      - {series: 'goodput_pool_gpu_seconds_total{pool="h100",bucket="badput",cause="Unexplained"}', values: 0+40x70}
      - {series: 'goodput_pool_gpu_seconds_total{pool="h100",bucket="unmeasured"}', values: 0+900x70}
      - {series: 'goodput_pool_gpu_seconds_total{pool="a100",bucket="idle"}', values: 0+80x70}
      - {series: 'goodput_pool_gpu_seconds_total{pool="a100",bucket="badput",cause="Unexplained"}', values: 0+20x70}
    alert_rule_test:
      - {alertname: GoodputPoolWasteful, eval_time: 55m}
      - alertname: GoodputPoolWasteful
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, pool: h100}
            exp_annotations:
              summary: Pods waste 60% of the GPU time of h100.
              runbook: Run `kubectl goodput explain pool/h100`, and start with the most expensive cause.
              runbook_url: docs/on-call.md#goodputpoolwasteful

  - name: a hang, a hold and a blind taint alert by their age
    interval: 1m
    input_series:
      - series: goodput_workload_stall_start_timestamp_seconds{namespace="ml",kind="Job",workload="train"}
        values: 0x70
      - series: goodput_autoscaler_hold_start_timestamp_seconds{autoscaler="training",namespace="ml",kind="Job",workload="sweep",reason="StorageBound"}
        values: 0x70
      - series: goodput_node_taint_unknown_start_timestamp_seconds{node="gpu-17",check="RaidDegraded"}
        values: 0x70
    alert_rule_test:
      - {alertname: GoodputWorkloadHung, eval_time: 30m}
      - alertname: GoodputWorkloadHung
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ml, kind: Job, workload: train}
            exp_annotations:
              summary: Job ml/train has kept GPUs busy and produced nothing for 31m 0s.
              runbook: Look in its logs for a stuck collective or read, then restart it from its last checkpoint.
              runbook_url: docs/on-call.md#goodputworkloadhung
      - {alertname: GoodputLongHold, eval_time: 60m}
      - alertname: GoodputLongHold
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, autoscaler: training, namespace: ml, kind: Job, workload: sweep, reason: StorageBound}
            exp_annotations:
              summary: "Job ml/sweep has waited 1h 1m 0s for nodes: StorageBound."
              runbook: "Run `kubectl describe poolautoscaler training`: its decision says what would end the hold."
              runbook_url: docs/on-call.md#goodputlonghold
      - {alertname: GoodputTaintUnknown, eval_time: 60m}
      - alertname: GoodputTaintUnknown
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, node: gpu-17, check: RaidDegraded}
            exp_annotations:
              summary: gpu-17 stays tainted because RaidDegraded has had no signal for 1h 1m 0s.
              runbook: Bring back the node's exporter, which must tolerate the taint, or run `kubectl goodput snooze gpu-17`.
              runbook_url: docs/on-call.md#goodputtaintunknown

  - name: a budget that stays full alerts, and one that only paces does not
    interval: 1m
    input_series:
      - {series: 'goodput_policy_taints{policy="gpu-nodes",standing="HeldByBudget"}', values: 3x20}
      - {series: 'goodput_policy_widespread_rules{policy="gpu-nodes"}', values: 0x20}
      - {series: 'goodput_policy_taints{policy="paced",standing="HeldByBudget"}', values: 30 20 10 0x20}
      - {series: 'goodput_policy_taints{policy="paced",standing="Tainted"}', values: 10 20 30 40x20}
    alert_rule_test:
      - {alertname: GoodputTaintBudgetFull, eval_time: 14m}
      - alertname: GoodputTaintBudgetFull
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, policy: gpu-nodes}
            exp_annotations:
              summary: "The budget of gpu-nodes is full. Faulty nodes left untainted: 3."
              runbook: Run `kubectl goodput nodes`. Many similar faults suggest one cause or a wrong rule; otherwise repair nodes or raise spec.budget.
              runbook_url: docs/on-call.md#goodputtaintbudgetfull

  - name: a widespread rule alerts, and not as a full budget
    interval: 1m
    input_series:
      - {series: 'goodput_policy_taints{policy="gpu-nodes",standing="HeldByBudget"}', values: 10x20}
      - {series: 'goodput_policy_widespread_rules{policy="gpu-nodes"}', values: 1x20}
      - {series: 'goodput_policy_widespread_rules{policy="calm"}', values: 0x20}
    alert_rule_test:
      - {alertname: GoodputTaintBudgetFull, eval_time: 16m}
      - {alertname: GoodputRuleWidespread, eval_time: 4m}
      - alertname: GoodputRuleWidespread
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, policy: gpu-nodes}
            exp_annotations:
              summary: A rule of gpu-nodes fires on most of its nodes, so it taints none.
              runbook: Run `kubectl goodput status`, which names the rule. Look for a mistake in it, or a cause that the nodes share.
              runbook_url: docs/on-call.md#goodputrulewidespread

  - name: stopped replacing alerts at once
    interval: 1m
    input_series:
      - {series: 'goodput_autoscaler_replacing_stopped{autoscaler="training",check="RaidDegraded"}', values: 1x2 stale}
    alert_rule_test:
      - alertname: GoodputReplacingStopped
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, autoscaler: training, check: RaidDegraded}
            exp_annotations:
              summary: New nodes of training keep failing RaidDegraded, so none is bought or replaced.
              runbook: Fix the nodes' image or the check's rule, then edit the GPUPool to start again.
              runbook_url: docs/on-call.md#goodputreplacingstopped
      - {alertname: GoodputReplacingStopped, eval_time: 6m}

  - name: blindness alerts, but not one dead exporter in a hundred or an empty pool
    interval: 1m
    input_series:
      - {series: 'goodput_pool_gpus{pool="h100",bucket="unmeasured"}', values: 8x40}
      - {series: 'goodput_pool_gpus{pool="h100",bucket="productive"}', values: 24x40}
      - {series: 'goodput_pool_gpus{pool="empty",bucket="unmeasured"}', values: 0x40}
      - {series: 'goodput_telemetry_targets{job="scraping"}', values: 100x40}
      - {series: 'goodput_telemetry_failing_targets{job="scraping"}', values: 1x19 50x20}
      - {series: 'goodput_telemetry_targets{job="querying"}', values: 0x40}
      - {series: 'goodput_telemetry_failing_targets{job="querying"}', values: 0x40}
      - {series: 'goodput_telemetry_prometheus_up{job="querying"}', values: 1x19 0x20}
    alert_rule_test:
      - {alertname: GoodputPoolUnmeasured, eval_time: 29m}
      - alertname: GoodputPoolUnmeasured
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, pool: h100}
            exp_annotations:
              summary: 25% of the GPUs of h100 have no telemetry.
              runbook: Run `kubectl goodput doctor` for the missing signals and the setting that adds each.
              runbook_url: docs/on-call.md#goodputpoolunmeasured
      - {alertname: GoodputTelemetryFailing, eval_time: 34m}
      - alertname: GoodputTelemetryFailing
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning, job: scraping}
            exp_annotations:
              summary: Goodput cannot read 50% of a telemetry source, so it misses faults there.
              runbook: &exporters The operator's log names each target and its error. Check the exporters, Prometheus and NetworkPolicies.
              runbook_url: docs/on-call.md#goodputtelemetryfailing
          - exp_labels: {severity: warning, job: querying}
            exp_annotations:
              summary: Goodput cannot read 100% of a telemetry source, so it misses faults there.
              runbook: *exporters
              runbook_url: docs/on-call.md#goodputtelemetryfailing

  - name: a failover is quiet, and having no leader is not
    interval: 1m
    input_series:
      - {series: 'goodput_leader{instance="a"}', values: 1x4 stale}
      - {series: 'goodput_leader{instance="b"}', values: 0x5 1x3 0x20}
    alert_rule_test:
      - {alertname: GoodputNoLeader, eval_time: 5m}
      - {alertname: GoodputNoLeader, eval_time: 14m}
      - alertname: GoodputNoLeader
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Goodput leads, so taints stay as they are and gated pods wait.
              runbook: Check the operator's pods, their logs and the Lease goodput-operator, and that Prometheus scrapes them.
              runbook_url: docs/on-call.md#goodputnoleader

  - name: a pause is forgotten once it is old and has no end in sight
    interval: 1m
    input_series:
      - {series: 'goodput_pause_start_timestamp_seconds{instance="a",pause="fleet"}', values: 0x125 stale}
      - {series: 'goodput_pause_start_timestamp_seconds{instance="b",pause="fleet"}', values: _x127 0x10 stale}
      - {series: 'goodput_pause_start_timestamp_seconds{instance="a",pause="tonight"}', values: 0x150}
      - {series: 'goodput_pause_end_timestamp_seconds{instance="a",pause="tonight"}', values: 36000x150}
      - {series: 'goodput_pause_start_timestamp_seconds{instance="a",pause="month"}', values: _x20 1200x130}
      - {series: 'goodput_pause_end_timestamp_seconds{instance="a",pause="month"}', values: _x20 2592000x130}
    alert_rule_test:
      - {alertname: GoodputPauseForgotten, eval_time: 119m}
      - alertname: GoodputPauseForgotten
        eval_time: 126m
        exp_alerts:
          - exp_labels: {severity: warning, pause: fleet}
            exp_annotations:
              summary: The Pause fleet has stopped Goodput for 2h 6m 0s, and does not end within a day.
              runbook: &resume Run `kubectl goodput status` for its reason. Then `kubectl goodput resume`, or give it an end with `kubectl goodput pause --for`.
              runbook_url: docs/on-call.md#goodputpauseforgotten
      - alertname: GoodputPauseForgotten
        eval_time: 145m
        exp_alerts:
          - exp_labels: {severity: warning, pause: month}
            exp_annotations:
              summary: The Pause month has stopped Goodput for 2h 5m 0s, and does not end within a day.
              runbook: *resume
              runbook_url: docs/on-call.md#goodputpauseforgotten

  - name: gates alert only if the last leader left some, and for as long as there is none
    interval: 1m
    input_series:
      - {series: 'goodput_leader{instance="a"}', values: 1x4 stale}
      - {series: 'goodput_gated_pods{instance="a"}', values: 7x4 stale}
      - {series: 'goodput_leader{instance="b"}', values: _x6 1x3 stale}
      - {series: 'goodput_gated_pods{instance="b"}', values: _x6 0x3 stale}
      - {series: 'goodput_leader{instance="c"}', values: _x20 1x9 stale}
      - {series: 'goodput_gated_pods{instance="c"}', values: _x20 3x9 stale}
      - {series: 'goodput_leader{instance="d"}', values: _x90 1x9}
      - {series: 'goodput_gated_pods{instance="d"}', values: _x90 3x9}
    alert_rule_test:
      - {alertname: GoodputGatesUnserved, eval_time: 19m}
      - {alertname: GoodputGatesUnserved, eval_time: 34m}
      - alertname: GoodputGatesUnserved
        eval_time: 89m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No operator serves Goodput's scheduling gate. Pods that waited there when the last one stopped: 3."
              runbook: Start the operator again, or let the pods through with `kubectl goodput cleanup`, which also lifts Goodput's taints.
              runbook_url: docs/on-call.md#goodputgatesunserved
      - {alertname: GoodputGatesUnserved, eval_time: 91m}

  - name: a tier that cannot be scaled alerts after an hour
    interval: 1m
    input_series:
      - {series: 'goodput_tier_scaling_ready{tier="stuck"}', values: 0x70}
      - {series: 'goodput_tier_scaling_ready{tier="mended"}', values: 0x30 1x40}
    alert_rule_test:
      - {alertname: GoodputTierNotScaling, eval_time: 59m}
      - alertname: GoodputTierNotScaling
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, tier: stuck}
            exp_annotations:
              summary: Something has hindered scaling the tier stuck for an hour.
              runbook: Run `kubectl goodput explain tier/stuck`, which names the cause.
              runbook_url: docs/on-call.md#goodputtiernotscaling
