#include "model/scaling/troubles.h"

#include <fmt/core.h>

#include "model/text.h"

namespace goodput::model::scaling {
namespace {

using Kind = Trouble::Kind;

template <typename... Args>
void report(Pass& pass, Kind kind, std::string reason, fmt::format_string<Args...> format,
            Args&&... args) {
  pass.plan.troubles.push_back(
      {kind, std::move(reason), fmt::format(format, std::forward<Args>(args)...)});
}

/// Two pools that resized one group would each take the other's nodes for missing.
const Pool* olderPoolOfGroup(const Pool& pool, const Fleet& fleet) {
  if (!pool.scaling) return nullptr;
  for (const auto& other : fleet.cluster.pools) {
    if (other->scaling && other->scaling->groupId() == pool.scaling->groupId() &&
        outranks(other->meta, pool.meta)) {
      return other.get();
    }
  }
  return nullptr;
}

}  // namespace

List<Pool> claimPools(Pass& pass, Claims& claims) {
  const Fleet& fleet = pass.snapshot.fleet;
  List<Pool> pools;
  for (const std::string& name : pass.autoscaler.pools) {
    const auto pool = named(fleet.cluster.pools, name);
    if (!pool) {
      report(pass, Kind::NotReady, "PoolNotFound", "There is no GPUPool {}.", name);
    } else if (!pool->problem.empty()) {
      report(pass, Kind::NotReady, "PoolInvalid", "The GPUPool {} is invalid: {}", name,
             pool->problem);
    } else if (const auto* older = olderPoolOfGroup(*pool, fleet)) {
      report(pass, Kind::Conflict, "NodeGroupTaken",
             "{} names the node group of the older GPUPool {}.", name, older->meta.name);
    } else if (const auto* owner = lookUp(claims.pools, name)) {
      report(pass, Kind::Conflict, "PoolTaken", "{} belongs to the older PoolAutoscaler {}.", name,
             *owner);
    } else {
      claims.pools[name] = pass.autoscaler.meta.name;
      pools.push_back(pool);
    }
  }
  return pools;
}

void reportTroubles(Pass& pass, const Supply& supply) {
  const std::string& name = supply.name();
  const NodeGroup* group = lookUp(pass.snapshot.groups, name);
  if (group && !group->otherOwner.empty()) {
    report(pass, Kind::Conflict, "OtherAutoscaler", "{} is only gated, because {}.", name,
           group->otherOwner);
  } else if (group && !group->problem.empty()) {
    report(pass, Kind::NotReady, "ProviderUnavailable", "{} cannot be resized: {}", name,
           group->problem);
  } else if (supply.notUnderstood) {
    report(
        pass, Kind::NotReady, "PoolNotUnderstood",
        "{} is not understood, and is not resized: {} is ready, but no node advertises a GPU "
        "resource that Goodput knows. Check the device plugin. Resource claims are not supported.",
        name, supply.notUnderstood->name());
  } else if (const auto& intent = supply.record->intent) {
    report(pass, Kind::NotReady, "ResizeInDoubt",
           "{} was asked to go from {} to {} nodes, which may yet happen. It is left alone until "
           "that shows, or its settleTime has passed.",
           name, intent->from, intent->to);
  } else if (!supply.strays.empty()) {
    report(pass, Kind::NotReady, "NodesOutsidePool",
           "{} does not grow, because its nodeSelector misses the nodes of the machines {}.", name,
           listSome(supply.strays));
  } else if (group && !supply.newNode && supply.outstanding() == 0) {
    report(pass, Kind::NotReady, "NoTemplate",
           "{} has no node to copy: give it spec.scaling.template.", name);
  }
  if (!supply.failingCheck.empty()) {
    report(pass, Kind::NewNodesFaulty, supply.failingCheck,
           "{} new nodes of {} failed {}, so none is bought or replaced. Mend their image, then "
           "edit the GPUPool.",
           supply.record->strikes.size(), name, supply.failingCheck);
  }
}

}  // namespace goodput::model::scaling
