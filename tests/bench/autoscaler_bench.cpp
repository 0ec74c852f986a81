// The operator beside a real Cluster Autoscaler. Each resizes a group of its own in one modelled
// Cluster API, for pods that the real scheduler has found no node for.
#include <thread>

#include "figures.h"
#include "fleet/cluster.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kTrials = 5;
constexpr int kNodesInGroup = 25;

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: ours}
spec:
  nodeSelector: {matchLabels: {pool: ours}}
  price: {nodeHourly: 32}
  scaling: {maxNodes: 100, clusterAPI: {namespace: default, name: ours}}
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [ours], mode: Enforce, maxCostPerProductiveGPUHour: 100}
)";

/// From just before a pod is made until its group is resized. It then waits for the pod to run.
double secondsToResize(fleet::Cluster& cluster, const std::string& group, int trial) {
  const auto await = [&](const auto& done) {
    for (int polls = 0; !done(); std::this_thread::sleep_for(10ms)) {
      if (++polls > 20'000) throw std::runtime_error(cluster.describe());
    }
  };
  const std::string name = fmt::format("{}-waiting-{}", group, trial);
  const int before = cluster.clusterApi().replicas(group);
  const double seconds = wallSeconds([&] {
    cluster.createPod({.name = name, .nodeSelector = {{"pool", group}}});
    await([&] { return cluster.clusterApi().replicas(group) > before; });
  });
  await([&] { return bool(cluster.pod(name)["spec"]["nodeName"]); });
  return seconds;
}

}  // namespace

void measure(Targets& targets) {
  if (!test::findTool("cluster-autoscaler")) {
    fmt::print("Skipped: it needs cluster-autoscaler on PATH\n");
    return;
  }
  fleet::Cluster cluster({.scheduler = true});
  cluster.install(std::string(fleet::kAllPermissions) + "interval: 15s\n");
  for (const std::string group : {"ours", "theirs"}) {
    cluster.clusterApi().addGroup(group, kNodesInGroup, {.labels = {{"pool", group}}});
    for (const std::string& node : cluster.clusterApi().nodes(group)) {
      cluster.createPod({.name = "on-" + node, .node = node});
    }
  }
  cluster.kubectl({"annotate", "machinedeployment/theirs",
                   "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size=1",
                   "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size=100"});
  cluster.apply(kResources);
  const fleet::Operator& replica = cluster.startOperator();
  const test::Process peer({test::tool("cluster-autoscaler"), "--cloud-provider=clusterapi",
                            "--leader-elect=false", "--kubeconfig=" + cluster.plane.kubeconfig(),
                            fmt::format("--address=127.0.0.1:{}", test::freePort())});
  // Both need a while to start, and the operator its first readings.
  std::this_thread::sleep_for(45s);

  std::vector<double> ours, theirs;
  for (int trial = 0; trial < kTrials; ++trial) {
    ours.push_back(secondsToResize(cluster, "ours", trial));
    theirs.push_back(secondsToResize(cluster, "theirs", trial));
  }
  const auto print = [](std::string_view who, const auto& seconds, const test::Process& process) {
    fmt::print("{}: pod to resize p50 {:.2f} s, slowest {:.2f} s; peak {:.0f} MiB\n", who,
               percentile(seconds, 50), percentile(seconds, 100), peakMebibytes(process));
  };
  print("The operator", ours, replica.process());
  print("Cluster Autoscaler", theirs, peer);
  targets.atMost("time to a resize", percentile(ours, 50) / percentile(theirs, 50), 1,
                 " times its");
  targets.atMost("memory", peakMebibytes(replica.process()) / peakMebibytes(peer), 1, " times its");
}

}  // namespace goodput::bench
