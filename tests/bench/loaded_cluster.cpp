#include "loaded_cluster.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <thread>

#include "api/kinds.h"
#include "busy_node.h"
#include "fleet/objects.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

// A listener for each node would take more open files than a process usually may have.
constexpr int kNodesPerAddress = 5;

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: tier}
spec: {price: {}}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32}
  storageTier: tier
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: h100}
spec: {pools: [h100], mode: Enforce}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  budget: {maxTainted: 100%, maxNewPerMinute: 10000}
  rules: [{check: RaidDegraded, clearAfter: 0s}]
)";

/// With the many labels that feature discovery puts on a GPU node.
Json nodeManifest(const std::string& name) {
  Json labels{{"pool", "h100"}, {"kubernetes.io/hostname", name}};
  for (int i = 0; i < 50; ++i) labels[fmt::format("feature.node.kubernetes.io/cpu-{}", i)] = "true";
  const Json capacity{{"cpu", "192"}, {"memory", "2Ti"}, {"pods", "110"}, {"nvidia.com/gpu", "8"}};
  return {{"metadata", {{"name", name}, {"labels", labels}}},
          {"status",
           {{"capacity", capacity},
            {"conditions", Json::array({{{"type", "Ready"}, {"status", "True"}}})}}}};
}

Json podManifest(const std::string& node, const std::string& app, const std::string& owner,
                 int gpus) {
  Json pod = Json::parse(fleet::podManifest({.name = fmt::format("{}-{}", app, node),
                                             .gpus = gpus,
                                             .node = node,
                                             .labels = {{"app", app}, {"revision", "5f2c1d9b7"}}}));
  pod["metadata"]["ownerReferences"].push_back({{"apiVersion", "v1"},
                                                {"kind", gpus > 0 ? "Job" : "DaemonSet"},
                                                {"name", owner},
                                                {"uid", fmt::format("{:0>36}", owner)},
                                                {"controller", true}});
  for (int i = 0; i < 20; ++i) {
    pod["spec"]["containers"][0]["env"].push_back(
        {{"name", fmt::format("SETTING_{}", i)}, {"value", std::string(60, 'x')}});
  }
  return pod;
}

}  // namespace

LoadedCluster::LoadedCluster(int nodes) : client(kube::loadConfig({plane.kubeconfig()})) {
  plane.kubectl({"apply", "-f", test::sourcePath("crds")}).checked();
  plane.awaitCrds();
  plane.apply(kResources);

  std::vector<std::string> addresses;
  for (int i = 0; i < nodes; i += kNodesPerAddress) {
    exporters_.emplace_back(addresses.emplace_back(fleet::newAddress()), exporterPort,
                            [this] { return page(); });
  }
  std::atomic<int> next = 0;
  std::vector<std::jthread> writers(8);
  for (auto& writer : writers) {
    writer = std::jthread([&] {
      for (int i = next++; i < nodes; i = next++) addNode(i, addresses[i / kNodesPerAddress]);
    });
  }
}

std::string LoadedCluster::nodeName(int index) { return fmt::format("gpu-{:04}", index); }

std::string LoadedCluster::addDaemon(const std::string& node, const std::string& app) {
  const std::string address = fleet::newAddress();
  client.create(api::pods.path("default"), podManifest(node, app, app, 0));
  setRunning(app + '-' + node, address);
  return address;
}

void LoadedCluster::addNode(int index, const std::string& exporterAddress) {
  const std::string node = nodeName(index);
  client.create(api::nodes.path(), nodeManifest(node));
  const auto pods = api::pods.path("default");
  client.create(pods, podManifest(node, "train", fmt::format("train-{}", index / 8), 8));
  for (const char* app : {"exporter", "driver", "proxy", "logs", "network"}) {
    client.create(pods, podManifest(node, app, app, 0));
  }
  setRunning("exporter-" + node, exporterAddress);
}

void LoadedCluster::setRunning(const std::string& pod, const std::string& address) {
  client.patch(api::pods.path("default", pod, "status"), kube::PatchType::Merge,
               {{"status", {{"phase", "Running"}, {"podIP", address}}}});
}

// Every node serves the same page, which is made afresh each second.
std::string LoadedCluster::page() {
  const std::lock_guard lock(mutex_);
  const auto second =
      static_cast<int>((std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1));
  if (std::exchange(second_, second) != second) page_ = busyNodePage(second, second % 7 / 3.0 - 1);
  return page_;
}

}  // namespace goodput::bench
