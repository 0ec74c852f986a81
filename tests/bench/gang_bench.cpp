// How soon the operator, at its default interval, acts on a waiting pod: with a real API server
// and scheduler, and a modelled Cluster API.
#include <thread>

#include "figures.h"
#include "fleet/cluster.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kTrials = 10;
constexpr int kGangSize = 4;

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32}
  scaling: {maxNodes: 1000, clusterAPI: {namespace: default, name: h100}}
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100], mode: Enforce, maxCostPerProductiveGPUHour: 6}
)";

/// From just before the pod is made, which is sooner than the scheduler can give up on it.
double millisecondsUntil(fleet::Cluster& cluster, const fleet::PodSpec& pod,
                         const std::function<bool()>& done) {
  return 1e3 * wallSeconds([&] {
           cluster.createPod(pod);
           for (int polls = 0; !done(); std::this_thread::sleep_for(5ms)) {
             if (++polls > 20'000) throw std::runtime_error(cluster.describe());
           }
         });
}

double gateMilliseconds(fleet::Cluster& cluster, const std::string& name) {
  const fleet::PodSpec pod{
      .name = name,
      .gpus = 1,
      .specPatch = R"({"schedulingGates": [{"name": "goodput.dev/admission"}]})"};
  return millisecondsUntil(
      cluster, pod, [&] { return cluster.pod(name)["spec"]["schedulingGates"].items().empty(); });
}

double gangMilliseconds(fleet::Cluster& cluster, const std::string& name, bool sized) {
  const int wanted = cluster.clusterApi().replicas("h100") + kGangSize;
  fleet::PodSpec pod{.annotations = {{"goodput.dev/gang", name}}};
  if (sized) pod.annotations["goodput.dev/gang-size"] = std::to_string(kGangSize);
  for (int i = 1; i < kGangSize; ++i) {
    pod.name = fmt::format("{}-{}", name, i);
    cluster.createPod(pod);
  }
  pod.name = name + "-last";
  return millisecondsUntil(cluster, pod,
                           [&] { return cluster.clusterApi().replicas("h100") == wanted; });
}

}  // namespace

void measure(Targets& targets) {
  fleet::Cluster cluster({.scheduler = true});
  cluster.install(std::string(fleet::kAllPermissions) + "interval: 15s\n");
  cluster.clusterApi().addGroup("h100", 2);
  cluster.clusterApi().setCloud("h100", {.bootDelay = 1h});
  cluster.apply(kResources);
  cluster.startOperator();
  // The first waits for the operator to take the lead. These also leave neither node whole.
  cluster.createPod({.name = "a", .gpus = 1, .node = "h100-0"});
  cluster.createPod({.name = "b", .gpus = 1, .node = "h100-1"});
  gateMilliseconds(cluster, "first");

  std::vector<double> gates, sized, unsized;
  for (int i = 0; i < kTrials; ++i) {
    gates.push_back(gateMilliseconds(cluster, fmt::format("gated-{}", i)));
    sized.push_back(gangMilliseconds(cluster, fmt::format("sized-{}", i), true));
    unsized.push_back(gangMilliseconds(cluster, fmt::format("unsized-{}", i), false));
  }
  targets.atMost("pod made to gate lifted, slowest", percentile(gates, 100), 1000, " ms");
  targets.atMost("gang's last pod to resize, slowest", percentile(sized, 100), 2000, " ms");
  targets.atMost("the same, with no declared size", percentile(unsized, 100), 2000, " ms");
}

}  // namespace goodput::bench
