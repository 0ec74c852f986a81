#include "providers/cluster_api.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <thread>
#include <utility>

#include "kube/informer.h"
#include "providers/cluster_api_objects.h"

namespace goodput::providers {
namespace {

using namespace std::chrono_literals;
using model::scaling::NodeGroup;
using model::scaling::Resize;
using Clock = std::chrono::steady_clock;

constexpr auto apiGroup = "cluster.x-k8s.io";

struct Names {
  const char* plural;
  /// The label by which its Machines name it.
  const char* label;
};

Names namesOf(const std::string& kind) {
  if (kind == "MachineSet") return {"machinesets", "cluster.x-k8s.io/set-name"};
  if (kind == "MachinePool") return {"machinepools", "cluster.x-k8s.io/pool-name"};
  return {"machinedeployments", "cluster.x-k8s.io/deployment-name"};
}

class ClusterApi final : public Provider {
 public:
  ClusterApi(model::ClusterApiGroup id, kube::Client& client, std::function<void()> onChange)
      : id_(std::move(id)), client_(client), onChange_(std::move(onChange)) {}

  std::optional<Right> rightToResize() const override {
    return Right{{apiGroup, "", namesOf(id_.kind).plural}, "scale", id_.ns};
  }

  NodeGroup read(Read how) override {
    try {
      if (!watch()) return {.problem = "Cluster API is not installed."};
      if (how == Read::Live && group_->problem().empty()) {
        group_->accept(client_.get(groups_.path(id_.ns, id_.name), {.timeout = 10s}).root());
      }
    } catch (const kube::ApiError& error) {
      return {.problem = error.what()};
    }
    for (const std::string& problem : {group_->problem(), machines_->problem()}) {
      if (!problem.empty()) return {.problem = problem};
    }
    const auto found = group_->find(id_.ns, id_.name);
    if (!found)
      return {.problem = fmt::format("there is no {} {}/{}.", id_.kind, id_.ns, id_.name)};

    NodeGroup group = found->group;
    const auto machines = machines_->list();
    for (const auto& each : *machines) group.machines.push_back(each->machine);
    if (group.cannotShrink.empty())
      group.cannotShrink = cluster_api::objectionToShrinking(*machines);
    if (const auto paused = paused_->find(id_.ns, found->cluster); paused && *paused) {
      group.problem = fmt::format("its Cluster {} is paused.", found->cluster);
    }
    if (how == Read::Live && std::exchange(resizedFrom_, std::nullopt) == group.target) {
      group.refusal = fmt::format("another controller set its replicas back to {}", group.target);
    }
    return group;
  }

  void resize(const Resize& resize) override {
    // Cluster API's own status updates move the version too, so a conflict is worth another look.
    for (int attempt = 1;; ++attempt) {
      const std::string path = groups_.path(id_.ns, id_.name, "scale");
      const auto scale = client_.get(path);
      const int target = scale["spec"]["replicas"].integer();
      if (target == resize.to) return;
      if (target != resize.from) {
        throw TargetMoved(fmt::format("{} has {} replicas, not {}", id_.name, target, resize.from));
      }
      if (resize.to < resize.from) {
        const NodeGroup group = read(Read::Cached);
        if (!group.cannotShrink.empty()) throw TargetMoved(group.cannotShrink);
      }
      markOnly(resize.machines);
      try {
        client_.patch(
            path, kube::PatchType::Merge,
            {{"metadata", {{"resourceVersion", scale["metadata"]["resourceVersion"].text()}}},
             {"spec", {{"replicas", resize.to}}}});
        resizedFrom_ = resize.from;
        return;
      } catch (const kube::ApiError& error) {
        if (!error.isConflict() || attempt == 5) throw;
      }
    }
  }

 private:
  /// Returns whether the API is served. It may be installed, or move to a new version, at any time.
  bool watch() {
    if (group_ && !group_->missing()) return true;
    if (Clock::now() < nextDiscovery_) return false;
    const auto version = client_.preferredVersion(apiGroup);
    nextDiscovery_ = Clock::now() + 2s;
    if (!version) return false;

    const Names names = namesOf(id_.kind);
    groups_ = {apiGroup, *version, names.plural};
    machinesResource_ = {apiGroup, *version, "machines"};
    group_.emplace(
        client_, groups_,
        kube::InformerOptions{.ns = id_.ns, .fieldSelector = "metadata.name=" + id_.name},
        cluster_api::decodeGroup, onChange_);
    machines_.emplace(
        client_, machinesResource_,
        kube::InformerOptions{
            .ns = id_.ns,
            .labelSelector = names.label + ('=' + cluster_api::labelValueOf(id_.name))},
        cluster_api::decodeMachine, onChange_);
    paused_.emplace(
        client_, kube::Resource{apiGroup, *version, "clusters"},
        kube::InformerOptions{.ns = id_.ns},
        [](json::View cluster) { return cluster["spec"]["paused"].flag(); }, onChange_);
    // An empty cache would read as a fault, or as a group with no machines.
    const auto settled = [](const auto& cache) {
      return cache.synced() || !cache.problem().empty();
    };
    while (!settled(*group_) || !settled(*machines_) || !settled(*paused_)) {
      std::this_thread::sleep_for(5ms);
    }
    return !group_->missing();
  }

  /// A mark left by a resize that never happened could make a later one delete the wrong Machine.
  void markOnly(const std::vector<std::string>& names) {
    const auto machines = machines_->list();
    for (const auto& each : *machines) {
      const bool wanted = std::ranges::count(names, each->machine.name) > 0;
      if (wanted == each->markedByUs || each->machine.deleting) continue;
      const Json mark = wanted ? Json(cluster_api::ourMark) : Json();
      machines_->accept(
          client_
              .patch(machinesResource_.path(id_.ns, each->machine.name), kube::PatchType::Merge,
                     {{"metadata", {{"annotations", {{cluster_api::deleteMark, mark}}}}}})
              .root());
    }
    for (const std::string& name : names) {
      if (!machines_->find(id_.ns, name)) throw TargetMoved("the Machine " + name + " is gone");
    }
  }

  model::ClusterApiGroup id_;
  kube::Client& client_;
  std::function<void()> onChange_;
  Clock::time_point nextDiscovery_;
  kube::Resource groups_;
  kube::Resource machinesResource_;
  /// The replicas before our last resize, until a live read has shown what became of it.
  std::optional<int> resizedFrom_;
  /// By Cluster. An account that may not read them can still resize the group.
  std::optional<kube::Informer<bool>> paused_;
  std::optional<kube::Informer<cluster_api::Group>> group_;
  std::optional<kube::Informer<cluster_api::Machine>> machines_;
};

}  // namespace

std::unique_ptr<Provider> connectClusterApi(model::ClusterApiGroup group, kube::Client& client,
                                            std::function<void()> onChange) {
  return std::make_unique<ClusterApi>(std::move(group), client, std::move(onChange));
}

}  // namespace goodput::providers
