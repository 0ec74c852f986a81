#include "fleet/fleet.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "fleet/pages.h"
#include "kube/time.h"

namespace goodput::fleet {
namespace {

const kube::Resource kDaemonSets{"apps", "v1", "daemonsets"};

const Daemon kNodeExporter{.name = "node-exporter",
                           .labels = {{"app.kubernetes.io/name", "prometheus-node-exporter"}}};
const Daemon kGpuExporter{.name = "dcgm-exporter", .labels = {{"app", "nvidia-dcgm-exporter"}}};

Json nodeObject(const std::string& name, const NodeSpec& spec, const std::string& address) {
  Labels labels = spec.labels;
  labels.insert({{"kubernetes.io/hostname", name}, {"kubernetes.io/os", "linux"}});
  Json taints = Json::array();
  for (const Taint& taint : spec.taints) {
    taints.push_back({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}});
  }
  Labels capacity{{"cpu", spec.cpu}, {"memory", spec.memory}, {"pods", "110"}};
  if (spec.gpus > 0 && spec.gpusAdvertised && !spec.gpusByClaims)
    capacity[kGpuResource] = std::to_string(spec.gpus);
  const Json ready{{"type", "Ready"},
                   {"status", "True"},
                   {"reason", "KubeletReady"},
                   {"lastTransitionTime", kube::formatTime(kube::wallClock())}};
  return {{"metadata", {{"name", name}, {"labels", labels}, {"annotations", spec.annotations}}},
          {"spec", {{"providerID", Fleet::providerId(name)}, {"taints", taints}}},
          {"status",
           {{"capacity", capacity},
            {"allocatable", capacity},
            {"conditions", Json::array({ready})},
            {"addresses", Json::array({{{"type", "InternalIP"}, {"address", address}}})}}}};
}

Json daemonPod(const Daemon& daemon, const std::string& node) {
  return Json::parse(podManifest(
      {.name = daemon.name + "-" + node,
       .ns = daemon.ns,
       .gpus = 0,
       .node = node,
       .labels = daemon.labels,
       .specPatch = R"({"restartPolicy": "Always", "tolerations": [{"operator": "Exists"}]})"}));
}

}  // namespace

Fleet::Fleet(const test::ControlPlane& plane, kube::Client& client)
    : client_(client), kubelet_(plane, client, simulation_, workloadPort_) {
  client_.create(kNamespaces.path(), {{"metadata", {{"name", "monitoring"}}}});
}

void Fleet::addNode(const std::string& name, const NodeSpec& spec) {
  const std::lock_guard lock(mutex_);
  Machine& machine = machines_[name] = {
      .address = newAddress(), .gpus = spec.gpus, .gpusByClaims = spec.gpusByClaims};
  simulation_.addNode(name, spec.gpus, spec.hardware);
  client_.create(kNodes.path(), nodeObject(name, spec, machine.address));
  kubelet_.wake();
  if (spec.gpus == 0) return;
  if (spec.gpusByClaims)
    client_.create(kResourceSlices.path(), Json::parse(sliceManifest(name, spec.gpus)));

  const std::string podAddress = newAddress();
  machine.nodeExporter = std::make_unique<Exporter>(
      machine.address, nodeExporterPort_, [this, name] { return nodeExporterPage(read(name)); });
  machine.gpuExporter = std::make_unique<Exporter>(
      podAddress, gpuExporterPort_, [this, name] { return gpuExporterPage(read(name)); });
  createDaemonPod(name, kNodeExporter, machine.address);
  createDaemonPod(name, kGpuExporter, podAddress);
}

std::vector<std::string> Fleet::addNodes(const std::string& prefix, int count,
                                         const NodeSpec& spec) {
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i)
    addNode(names.emplace_back(fmt::format("{}-{}", prefix, i)), spec);
  return names;
}

void Fleet::advertiseGpus(const std::string& node) {
  const std::lock_guard lock(mutex_);
  if (machines_.at(node).gpusByClaims) return;
  const Labels gpus{{kGpuResource, std::to_string(machines_.at(node).gpus)}};
  client_.patch(kNodes.path({}, node, "status"), kube::PatchType::Merge,
                {{"status", {{"capacity", gpus}, {"allocatable", gpus}}}});
}

void Fleet::removeNode(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (client_.find(kNodes.path({}, name))) client_.remove(kNodes.path({}, name));
  const auto removePod = [&](json::View pod) {
    const json::View metadata = pod["metadata"];
    client_.remove(kPods.path(metadata["namespace"].text(), metadata["name"].text()), {},
                   {.graceful = false});
  };
  client_.list(kPods.path(), removePod, {.fields = "spec.nodeName=" + name});
  machines_.erase(name);
  simulation_.removeNode(name);
}

void Fleet::change(const std::string& node, const std::function<void(Hardware&)>& edit) {
  simulation_.change(node, edit);
}

void Fleet::setArray(const std::string& node, const RaidArray& array) {
  change(node, [&](Hardware& hardware) { hardware.arrays = {array}; });
}

void Fleet::setWorkload(const std::string& name, Workload workload) {
  simulation_.setWorkload(name, std::move(workload));
}

void Fleet::setMonitoring(const std::string& node, Monitoring state) {
  const std::lock_guard lock(mutex_);
  machines_.at(node).nodeExporter->set(state);
  machines_.at(node).gpuExporter->set(state);
}

void Fleet::awaitScrapes(int count) const {
  const auto before = scrapes();
  const bool scraped = test::eventually([&] {
    return std::ranges::all_of(scrapes(), [&](const auto& now) {
      return !before.contains(now.first) || now.second >= before.at(now.first) + count;
    });
  });
  if (!scraped) throw std::runtime_error("some exporter is not being scraped");
}

std::string Fleet::vacateNodeExporter(const std::string& node) {
  const std::lock_guard lock(mutex_);
  Exporter& exporter = *machines_.at(node).nodeExporter;
  exporter.set(Monitoring::Down);
  return exporter.endpoint();
}

std::string Fleet::gpuExporterEndpoint(const std::string& node) const {
  const std::lock_guard lock(mutex_);
  return machines_.at(node).gpuExporter->endpoint();
}

std::string Fleet::addDaemon(const std::string& node, const Daemon& daemon) {
  const std::lock_guard lock(mutex_);
  const std::string& address = machines_.at(node).address;
  createDaemonPod(node, daemon, address);
  return address;
}

void Fleet::createDaemonPod(const std::string& node, const Daemon& daemon,
                            const std::string& address) {
  Json pod = daemonPod(daemon, node);
  pod["metadata"]["annotations"][kAddressAnnotation] = address;
  pod["metadata"]["ownerReferences"].push_back({{"apiVersion", "apps/v1"},
                                                {"kind", "DaemonSet"},
                                                {"name", daemon.name},
                                                {"uid", daemonSetUid(daemon)},
                                                {"controller", true}});
  client_.create(kPods.path(daemon.ns), pod);
}

// The owner has to exist, or the garbage collector would take the pods.
std::string Fleet::daemonSetUid(const Daemon& daemon) {
  const std::string path = kDaemonSets.path(daemon.ns, daemon.name);
  std::string& uid = daemonSetUids_[path];
  if (!uid.empty()) return uid;
  auto owner = client_.find(path);
  if (!owner) {
    const Json pod = daemonPod(daemon, "");
    const Json podTemplate{{"metadata", {{"labels", daemon.labels}}}, {"spec", pod["spec"]}};
    owner = client_.create(
        kDaemonSets.path(daemon.ns),
        {{"metadata", {{"name", daemon.name}}},
         {"spec", {{"selector", {{"matchLabels", daemon.labels}}}, {"template", podTemplate}}}});
  }
  return uid = (*owner)["metadata"]["uid"].string();
}

std::map<std::string, int> Fleet::scrapes() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, int> counts;
  for (const auto& [name, machine] : machines_) {
    for (const Exporter* exporter : {machine.nodeExporter.get(), machine.gpuExporter.get()}) {
      if (exporter && exporter->scrapes()) counts[exporter->endpoint()] = *exporter->scrapes();
    }
  }
  return counts;
}

}  // namespace goodput::fleet
