#include "fleet/cluster_api.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "fleet/crds.h"

namespace goodput::fleet {
namespace {

constexpr auto kNamespace = "default";
constexpr auto kCluster = "modelled";
const kube::Resource kMachineSets{"cluster.x-k8s.io", "v1beta2", "machinesets"};

Labels groupLabels(const std::string& group) {
  return {{"cluster.x-k8s.io/cluster-name", kCluster}, {"cluster.x-k8s.io/deployment-name", group}};
}

Json machineSpec(const std::string& name) {
  return {
      {"clusterName", kCluster},
      {"bootstrap", {{"dataSecretName", "none"}}},
      {"infrastructureRef",
       {{"apiGroup", "infrastructure.cluster.x-k8s.io"}, {"kind", "Modelled"}, {"name", name}}}};
}

Json object(const char* kind, const std::string& name, const Labels& labels, Json spec) {
  return {{"apiVersion", kMachines.apiVersion()},
          {"kind", kind},
          {"metadata", {{"name", name}, {"labels", labels}}},
          {"spec", std::move(spec)}};
}

Json ownedBy(Json object, const char* kind, const std::string& name, std::string_view uid) {
  object["metadata"]["ownerReferences"].push_back({{"apiVersion", kMachines.apiVersion()},
                                                   {"kind", kind},
                                                   {"name", name},
                                                   {"uid", uid},
                                                   {"controller", true}});
  return object;
}

}  // namespace

ClusterApi::ClusterApi(const test::ControlPlane& plane, kube::Client& client, Fleet& fleet)
    : client_(client), fleet_(fleet), loop_("cluster-api", due_, [this] { step(); }) {
  const auto ofClusterApi = [](const char* plural) {
    return kube::Resource{kMachines.group, kMachines.version, plural};
  };
  installCrd(plane, ofClusterApi("clusters"), "Cluster");
  installCrd(plane, kMachineDeployments, "MachineDeployment", {.scalable = true});
  installCrd(plane, kMachineSets, "MachineSet", {.scalable = true});
  installCrd(plane, ofClusterApi("machinepools"), "MachinePool", {.scalable = true});
  installCrd(plane, kMachines, "Machine");
  for (const auto* resource : {&kMachineDeployments, &kMachineSets, &kMachines}) {
    if (!test::eventually([&] { return client_.find(resource->path()).has_value(); })) {
      throw std::runtime_error(resource->plural + " are not served");
    }
  }
  const auto wake = [this] {
    const std::lock_guard lock(mutex_);
    for (auto& [name, group] : groups_) group.stale = true;
    due_ = true;
  };
  deployments_.emplace(
      client, kMachineDeployments, kube::InformerOptions{},
      [this](json::View deployment) { return recordSize(deployment); }, wake);
  machines_.emplace(
      client, kMachines, kube::InformerOptions{}, [](json::View) { return Change{}; }, wake);
  // Before that, two resizes in a row could be recorded as one.
  if (!test::eventually([&] { return deployments_->synced(); })) {
    throw std::runtime_error(deployments_->problem());
  }
}

void ClusterApi::addGroup(const std::string& name, int replicas, const NodeSpec& shape,
                          Cloud cloud) {
  const std::lock_guard lock(mutex_);
  const Labels labels = groupLabels(name);
  const Json spec{{"clusterName", kCluster},
                  {"replicas", replicas},
                  {"selector", {{"matchLabels", labels}}},
                  {"template", {{"metadata", {{"labels", labels}}}, {"spec", machineSpec(name)}}}};
  const auto deployment = client_.create(kMachineDeployments.path(kNamespace),
                                         object("MachineDeployment", name, labels, spec));
  const auto set =
      client_.create(kMachineSets.path(kNamespace),
                     ownedBy(object("MachineSet", name + "-set", labels, spec), "MachineDeployment",
                             name, deployment["metadata"]["uid"].text()));
  Group& group = groups_[name] = {.name = name,
                                  .shape = shape,
                                  .sizes = {replicas},
                                  .machineSetUid = set["metadata"]["uid"].string()};
  resize(group);
  for (Machine& machine : group.machines) boot(group, machine);
  group.cloud = cloud;
}

void ClusterApi::setCloud(const std::string& group, Cloud cloud) {
  const std::lock_guard lock(mutex_);
  groups_.at(group).cloud = cloud;
  due_ = true;
}

void ClusterApi::setShape(const std::string& group, const NodeSpec& shape) {
  const std::lock_guard lock(mutex_);
  groups_.at(group).shape = shape;
}

int ClusterApi::replicas(const std::string& group) const {
  return client_.get(kMachineDeployments.path(kNamespace, group))["spec"]["replicas"].integer();
}

std::vector<int> ClusterApi::resizes(const std::string& group) const {
  const std::lock_guard lock(mutex_);
  const auto& sizes = groups_.at(group).sizes;
  return {sizes.begin() + 1, sizes.end()};
}

std::vector<std::string> ClusterApi::nodes(const std::string& group) const {
  const std::lock_guard lock(mutex_);
  return groups_.at(group).booted();
}

std::vector<std::string> ClusterApi::Group::booted() const {
  std::vector<std::string> names;
  for (const Machine& machine : machines) {
    if (machine.booted) names.push_back(machine.name);
  }
  return names;
}

ClusterApi::Change ClusterApi::recordSize(json::View deployment) {
  const std::lock_guard lock(mutex_);
  const auto group = groups_.find(deployment["metadata"]["name"].string());
  const int size = deployment["spec"]["replicas"].integer();
  if (group != groups_.end() && group->second.sizes.back() != size) {
    group->second.sizes.push_back(size);
  }
  return {};
}

void ClusterApi::step() {
  const std::lock_guard lock(mutex_);
  for (auto& [name, group] : groups_) {
    // Polling for a boot delay must not cost API calls.
    if (group.stale) resize(group);
    for (Machine& machine : group.machines) advance(group, machine);
  }
}

void ClusterApi::resize(Group& group) {
  // Read live: a mark that was written just before the resize must be seen with it.
  std::map<std::string, bool> marked;
  const auto note = [&](json::View machine) {
    const json::View metadata = machine["metadata"];
    marked[metadata["name"].string()] =
        static_cast<bool>(metadata["annotations"]["cluster.x-k8s.io/delete-machine"]);
  };
  const std::string selector = "cluster.x-k8s.io/deployment-name=" + group.name;
  client_.list(kMachines.path(kNamespace), note, {.labels = selector});

  // Cluster API's order: deleted, marked, without a node, then any; here the oldest.
  const auto urgency = [&](const Machine& machine) {
    if (!marked.contains(machine.name)) return 3;
    return marked[machine.name] ? 2 : machine.booted ? 0 : 1;
  };
  const int wanted = group.sizes.back();
  while (!group.machines.empty()) {
    const auto victim = std::ranges::max_element(group.machines, {}, urgency);
    const bool exists = marked.contains(victim->name);
    if (exists && std::ssize(group.machines) <= wanted) break;
    if (victim->booted) fleet_.removeNode(victim->name);
    if (exists) client_.remove(kMachines.path(kNamespace, victim->name));
    group.machines.erase(victim);
  }
  while (std::ssize(group.machines) < wanted) createMachine(group);

  writeStatus(
      kMachineDeployments, group.name,
      {{"replicas", wanted}, {"readyReplicas", group.booted().size()}, {"selector", selector}});
  group.stale = false;
}

void ClusterApi::createMachine(Group& group) {
  const std::string name = fmt::format("{}-{}", group.name, group.nextIndex++);
  const std::string set = group.name + "-set";
  Labels labels = groupLabels(group.name);
  labels["cluster.x-k8s.io/set-name"] = set;
  client_.create(kMachines.path(kNamespace),
                 ownedBy(object("Machine", name, labels, machineSpec(name)), "MachineSet", set,
                         group.machineSetUid));
  group.machines.push_back({.name = name});
  writeStatus(kMachines, name, {{"phase", "Provisioning"}});
}

void ClusterApi::advance(Group& group, Machine& machine) {
  if (machine.failed || machine.gpusAdvertised) return;
  const Cloud& cloud = group.cloud;
  const auto due =
      machine.booted ? *machine.booted + cloud.gpuDelay : machine.created + cloud.bootDelay;
  if (Clock::now() < due) {
    due_ = true;
  } else if (machine.booted) {
    fleet_.advertiseGpus(machine.name);
    machine.gpusAdvertised = true;
  } else if (std::ssize(group.booted()) < cloud.capacity) {
    boot(group, machine);
  } else if (cloud.reportsFailure) {
    writeStatus(kMachines, machine.name, {{"phase", "Failed"}});
    machine.failed = true;
  }
}

void ClusterApi::boot(const Group& group, Machine& machine) {
  NodeSpec node = group.shape;
  node.gpusAdvertised = group.cloud.gpuDelay.count() == 0;
  node.annotations.insert({{"cluster.x-k8s.io/machine", machine.name},
                           {"cluster.x-k8s.io/cluster-name", kCluster},
                           {"cluster.x-k8s.io/cluster-namespace", kNamespace},
                           {"cluster.x-k8s.io/owner-kind", "MachineSet"},
                           {"cluster.x-k8s.io/owner-name", group.name + "-set"}});
  client_.patch(kMachines.path(kNamespace, machine.name), kube::PatchType::Merge,
                {{"spec", {{"providerID", Fleet::providerId(machine.name)}}}});
  fleet_.addNode(machine.name, node);
  machine.booted = Clock::now();
  machine.gpusAdvertised = node.gpusAdvertised;
  writeStatus(kMachines, machine.name,
              {{"phase", "Running"}, {"nodeRef", {{"name", machine.name}}}});
}

void ClusterApi::writeStatus(const kube::Resource& resource, const std::string& name,
                             const Json& status) {
  client_.patch(resource.path(kNamespace, name, "status"), kube::PatchType::Merge,
                {{"status", status}});
}

}  // namespace goodput::fleet
