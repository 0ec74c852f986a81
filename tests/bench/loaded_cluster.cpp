#include "loaded_cluster.h"

#include <nlohmann/json.hpp>

#include <atomic>
#include <thread>

#include "api/kinds.h"
#include "busy_node.h"
#include "fleet/crds.h"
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

constexpr auto kClaimTemplate = R"(
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec: {selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpus}
spec: {spec: {devices: {requests: [{name: gpus, exactly: {deviceClassName: gpu.nvidia.com, count: 8}}]}}}
)";

void inParallel(int count, const std::function<void(int)>& work) {
  std::atomic<int> next = 0;
  std::vector<std::jthread> writers(8);
  for (auto& writer : writers) {
    writer = std::jthread([&] {
      for (int i = next++; i < count; i = next++) work(i);
    });
  }
}

void askByClaim(Json& podSpec) {
  podSpec["resourceClaims"].push_back({{"name", "gpus"}, {"resourceClaimTemplateName", "gpus"}});
  podSpec["containers"][0]["resources"] = Json::parse(R"({"claims": [{"name": "gpus"}]})");
}

/// With the many labels that feature discovery puts on a GPU node.
Json nodeManifest(const std::string& name, bool devicePlugin) {
  Json labels{{"pool", "h100"}, {"kubernetes.io/hostname", name}};
  for (int i = 0; i < 50; ++i) labels[fmt::format("feature.node.kubernetes.io/cpu-{}", i)] = "true";
  Json capacity{{"cpu", "192"}, {"memory", "2Ti"}, {"pods", "110"}};
  if (devicePlugin) capacity[fleet::kGpuResource] = "8";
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

LoadedCluster::LoadedCluster(int nodes, Gpus gpus)
    : client(kube::loadConfig({plane.kubeconfig()})), nodes_(nodes), gpus_(gpus) {
  plane.kubectl({"apply", "-f", test::sourcePath("crds")}).checked();
  plane.awaitCrds();
  plane.apply(kResources);
  if (gpus == Gpus::ByClaims) plane.apply(kClaimTemplate);

  std::vector<std::string> addresses;
  for (int i = 0; i < nodes; i += kNodesPerAddress) {
    exporters_.emplace_back(addresses.emplace_back(fleet::newAddress()), exporterPort,
                            [this] { return page(); });
  }
  inParallel(nodes, [&](int i) { addNode(i, addresses[i / kNodesPerAddress]); });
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
  client.create(api::nodes.path(), nodeManifest(node, gpus_ == Gpus::ByDevicePlugin));
  const auto pods = api::pods.path("default");
  Json train = podManifest(node, "train", fmt::format("train-{}", index / 8), 8);
  if (gpus_ == Gpus::ByClaims) askByClaim(train["spec"]);
  const json::Document made = client.create(pods, train);
  if (gpus_ == Gpus::ByClaims) addClaim(node, made["metadata"]);
  for (const char* app : {"exporter", "driver", "proxy", "logs", "network"}) {
    client.create(pods, podManifest(node, app, app, 0));
  }
  setRunning("exporter-" + node, exporterAddress);
}

// As the driver, the claim controller and the scheduler would leave them.
void LoadedCluster::addClaim(const std::string& node, json::View pod) {
  client.create(fleet::kResourceSlices.path(), Json::parse(fleet::sliceManifest(node, 8)));
  const kube::Resource claims{"resource.k8s.io", "v1", "resourceclaims"};
  const std::string name = pod["name"].string() + "-gpus-x7k2p";
  Json claim = Json::parse(R"({
    "metadata": {"annotations": {"resource.kubernetes.io/pod-claim-name": "gpus"}},
    "spec": {"devices": {"requests": [
      {"name": "gpus", "exactly": {"deviceClassName": "gpu.nvidia.com", "count": 8}}]}}})");
  const Json holder{{"name", pod["name"].text()}, {"uid", pod["uid"].text()}};
  claim["metadata"]["name"] = name;
  Json& owner = claim["metadata"]["ownerReferences"].emplace_back(holder);
  owner.update({{"apiVersion", "v1"}, {"kind", "Pod"}, {"controller", true}});
  client.create(claims.path("default"), claim);

  Json status;
  status["reservedFor"].emplace_back(holder)["resource"] = "pods";
  for (int i = 0; i < 8; ++i) {
    status["allocation"]["devices"]["results"].push_back({{"request", "gpus"},
                                                          {"driver", "gpu.nvidia.com"},
                                                          {"pool", node},
                                                          {"device", fmt::format("gpu-{}", i)}});
  }
  client.patch(claims.path("default", name, "status"), kube::PatchType::Merge,
               {{"status", status}});
}

void LoadedCluster::addWaitingWorkloads(int count) {
  fleet::installKueueCrds(plane);
  plane.apply(fleet::queueManifests(0));
  client.patch(api::tiers.path("", "tier"), kube::PatchType::Merge,
               Json::parse(R"({"spec": {"throughput": {"sharedMBps": 5000000}}})"));
  inParallel(count, [&](int index) {
    const std::string job = fmt::format("waiting-{:04}", index);
    const Json pod = podManifest("", "waiting", job, 8);
    Json podTemplate{{"spec", pod["spec"]}};
    if (gpus_ == Gpus::ByClaims) askByClaim(podTemplate["spec"]);
    podTemplate["metadata"]["annotations"]["goodput.dev/read-mbps"] = "8000";
    Json workload{{"apiVersion", fleet::kWorkloads.apiVersion()}, {"kind", "Workload"}};
    workload["metadata"] = {
        {"name", "job-" + job + "-5f2c1"},
        {"ownerReferences", pod["metadata"]["ownerReferences"]},
        {"annotations", {{"kueue.x-k8s.io/admission-gated-by", "goodput.dev/admission"}}}};
    workload["spec"]["queueName"] = "team";
    workload["spec"]["podSets"].push_back(
        {{"name", "main"}, {"count", 4}, {"template", podTemplate}});
    client.create(fleet::kWorkloads.path("default"), workload);
  });
}

bool LoadedCluster::isLastNodePriced() {
  const auto report = client.find(api::nodeReports.path("", nodeName(nodes_ - 1)));
  return report && (*report)["status"]["economics"]["costPerProductiveHour"];
}

// The test bed's own scheduler is tuned to trade memory for CPU, so this one is started plainly.
test::Process LoadedCluster::startScheduler() const {
  return test::Process({"kube-scheduler", "--kubeconfig=" + plane.kubeconfig(),
                        "--leader-elect=false", "--secure-port=0",
                        "--feature-gates=WatchListClient=false"});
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
