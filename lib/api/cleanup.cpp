#include "api/cleanup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <functional>

#include "api/kinds.h"
#include "api/node.h"
#include "api/pod.h"
#include "api/queues/kueue.h"
#include "api/scaling/gate.h"
#include "api/scaling/steering.h"
#include "api/workload.h"
#include "model/pods.h"
#include "model/text.h"

namespace goodput::api {
namespace {

namespace names = model::names;

constexpr int mostAttempts = 5;

/// One write that cleans an object, with a few words for what it removes.
struct CleanupPatch {
  std::string subresource;
  kube::PatchType type;
  Json patch;
  std::string removes;
};
using CleanupPatches = std::vector<CleanupPatch>;

CleanupPatches patchesForNode(json::View object) {
  const auto node = std::make_shared<const model::Node>(decodeNode(object));
  CleanupPatches patches;
  model::Node rest = *node;
  const auto passing = std::erase_if(rest.taints, [](const model::Taint& taint) {
    return taint.key == names::removalTaint || taint.key == names::warmupTaint;
  });
  if (passing > 0 || node->annotations.find(names::taintedBy) ||
      node->annotations.find(names::snoozeUntil)) {
    Json patch = taintsPatch(model::TaintEdit{std::make_shared<const model::Node>(rest)});
    patch["metadata"]["annotations"][names::snoozeUntil] = nullptr;
    patches.push_back({"", kube::PatchType::Merge, patch,
                       passing > 0 || node->ownTaint() ? "taint" : "annotations"});
  }
  if (const auto changes = model::conditionChanges({node}, {}); !changes.empty()) {
    patches.push_back({"status", kube::PatchType::Strategic, conditionsPatch(changes, {}),
                       model::counted(std::ssize(changes.removals), "condition")});
  }
  return patches;
}

CleanupPatches patchesForPod(json::View object) {
  const auto pod = std::make_shared<const model::Pod>(decodePod(object));
  CleanupPatches patches;
  if (model::atOurGate(*pod)) {
    patches.push_back({"", kube::PatchType::Strategic, liftGatePatch({pod}), "gate"});
  }
  if (pod->annotations.find(names::prefetchBatches)) {
    Json patch;
    patch["metadata"]["annotations"][names::prefetchBatches] = nullptr;
    patches.push_back({"", kube::PatchType::Merge, patch, "prefetch depth"});
  }
  return patches;
}

CleanupPatches patchesForJob(json::View object) {
  const Json patch = kueue::liftGatePatch(object);
  if (patch.is_null()) return {};
  return {{"", kube::PatchType::Merge, patch, "admission gate"}};
}

CleanupPatches patchesForWorkload(json::View object) {
  CleanupPatches patches = patchesForJob(object);
  if (object["metadata"]["annotations"][names::letThrough]) {
    Json patch;
    patch["metadata"]["annotations"][names::letThrough] = nullptr;
    patches.push_back({"", kube::PatchType::Merge, patch, "annotation"});
  }
  return patches;
}

CleanupPatches patchesForNodePool(json::View object) {
  const Json patch = nodePoolPatch(object, {});
  if (patch.is_null()) return {};
  return {{"", kube::PatchType::Merge, patch, "borrowed limits and weight"}};
}

// Left on, the mark would make a node that has gone back to work the next to be deleted.
CleanupPatches patchesForMachine(json::View object) {
  constexpr auto deleteMark = "cluster.x-k8s.io/delete-machine";
  if (object["metadata"]["annotations"][deleteMark].text() != "goodput") return {};
  Json patch;
  patch["metadata"]["annotations"][deleteMark] = nullptr;
  return {{"", kube::PatchType::Merge, patch, "mark for deletion"}};
}

/// Whether a group that owns the Machine has more live Machines than replicas. Cluster API is then
/// about to delete one, and without the mark it might pick a busy one.
bool isDeletionDue(kube::Client& client, const Kind& machines, const model::Meta& meta) {
  struct Group {
    const char* kind;
    const char* plural;
    /// The label by which its Machines name it.
    const char* label;
  };
  // A MachineDeployment owns a MachineSet, and hands lower replicas on to it later.
  constexpr std::array groups{
      Group{"MachinePool", "machinepools", "cluster.x-k8s.io/pool-name"},
      Group{"MachineSet", "machinesets", "cluster.x-k8s.io/set-name"},
      Group{"MachineDeployment", "machinedeployments", "cluster.x-k8s.io/deployment-name"}};

  const auto machine = client.get(machines.pathOf(meta));
  Controller owner = controllerOf(machine["metadata"]);
  for (const auto& [kind, plural, label] : groups) {
    if (owner.kind != kind) continue;
    const kube::Resource resource{machines.group, machines.version, plural};
    const auto group = client.find(resource.path(meta.ns, owner.name));
    if (!group) return false;

    int live = 0;
    client.list(
        machines.path(meta.ns),
        [&](json::View each) { live += each["metadata"]["deletionTimestamp"] ? 0 : 1; },
        {.labels = fmt::format("{}={}", label, machine["metadata"]["labels"][label].text())});
    if (live > (*group)["spec"]["replicas"].integer()) return true;
    owner = controllerOf((*group)["metadata"]);
  }
  return false;
}

class Cleaner {
 public:
  Cleaner(kube::Client& client, bool dryRun) : client_(client), dryRun_(dryRun) {}

  void sweep(const Kind& kind, std::string_view noun, CleanupPatches (*patchesFor)(json::View),
             const std::function<bool(const model::Meta&)>& keepsMarks = {}) {
    std::vector<model::Meta> marked;
    client_.list(kind.path(), [&](json::View object) {
      if (patchesFor(object).empty()) return;
      marked.push_back(
          {object["metadata"]["name"].string(), object["metadata"]["namespace"].string()});
    });
    for (const model::Meta& meta : marked) {
      try {
        if (keepsMarks && keepsMarks(meta)) continue;
        const auto removed = clean(kind, meta, patchesFor);
        result_.cleaned.push_back(
            fmt::format("{}/{}: {}", noun, meta.key(), fmt::join(removed, ", ")));
      } catch (const kube::ApiError& error) {
        if (!error.isNotFound()) result_.failures.emplace_back(error.what());
      }
    }
  }

  Cleanup result() { return std::move(result_); }

 private:
  std::vector<std::string> clean(const Kind& kind, const model::Meta& meta,
                                 CleanupPatches (*patchesFor)(json::View)) {
    for (int attempt = 1;; ++attempt) {
      try {
        std::vector<std::string> removed;
        for (const CleanupPatch& each : patchesFor(client_.get(kind.pathOf(meta)).root())) {
          if (!dryRun_) client_.patch(kind.pathOf(meta, each.subresource), each.type, each.patch);
          removed.push_back(each.removes);
        }
        return removed;
      } catch (const kube::ApiError& error) {
        if (!error.isConflict() || attempt == mostAttempts) throw;
      }
    }
  }

  kube::Client& client_;
  bool dryRun_;
  Cleanup result_;
};

}  // namespace

Cleanup cleanUp(kube::Client& client, bool dryRun) {
  Cleaner cleaner(client, dryRun);
  cleaner.sweep(nodes, "node", patchesForNode);
  cleaner.sweep(pods, "pod", patchesForPod);
  // Jobs come first, since Kueue copies their gates to their Workloads.
  const auto sweepIfServed = [&](const kube::Resource& resource, auto patchesFor) {
    const std::string noun = resource.plural.substr(0, resource.plural.size() - 1);
    // Discovery needs no rights, where a list is forbidden even of a kind that is not there.
    const auto served = client.find("/apis/" + resource.apiVersion());
    const auto isIt = [&](json::View each) { return each["name"].text() == resource.plural; };
    if (served && std::ranges::any_of((*served)["resources"].items(), isIt))
      cleaner.sweep({resource}, noun, patchesFor);
  };
  for (const kube::Resource& kind : kueue::gatedKinds) sweepIfServed(kind, patchesForJob);
  sweepIfServed(kueue::workloads, patchesForWorkload);
  if (client.find("/apis/" + nodePools.apiVersion())) {
    cleaner.sweep(nodePools, "nodepool", patchesForNodePool);
  }
  if (const auto version = client.preferredVersion("cluster.x-k8s.io")) {
    const Kind machines{{"cluster.x-k8s.io", *version, "machines"}, "Machine"};
    cleaner.sweep(machines, "machine", patchesForMachine, [&](const model::Meta& machine) {
      return isDeletionDue(client, machines, machine);
    });
  }
  return cleaner.result();
}

void removeLease(kube::Client& client, const model::Meta& lease, Cleanup& result) {
  const Kind leases{{"coordination.k8s.io", "v1", "leases"}, "Lease"};
  try {
    client.remove(leases.pathOf(lease));
    result.cleaned.push_back(fmt::format("lease/{}: deleted", lease.key()));
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound()) result.failures.emplace_back(error.what());
  }
}

}  // namespace goodput::api
