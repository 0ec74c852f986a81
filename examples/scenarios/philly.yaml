# Microsoft's Philly jobs, with InfiniteHBD's outages. docs/simulator.md says where to get both.
#   kubectl goodput simulate --scenario examples/scenarios/philly.yaml \
#     --jobs philly.csv --faults fault_trace.json
# Neither trace records I/O. The appetites, which are MLPerf Storage's, and the tier are assumptions.
name: philly
base: balanced
storage: {sharedMBps: 95000}
faults:
  traceNodes: 400
  # Ten drives replaced in a year for each 100 nodes, and five hours for each rebuild.
  rebuilds: {share: 0.000057, lasts: 5h, bandwidthShare: 0.5}
telemetry: {interval: 5m}
scaling: {initialNodes: 16, maxNodes: 160}
