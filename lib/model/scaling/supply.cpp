#include "model/scaling/supply.h"

#include <algorithm>
#include <unordered_set>

#include "model/names.h"
#include "model/scaling/nodes.h"

namespace goodput::model::scaling {
namespace {

class Machines {
 public:
  explicit Machines(const NodeGroup* group) {
    if (!group) return;
    byNode_.reserve(group->machines.size());
    for (const Machine& machine : group->machines) {
      if (!machine.node.empty()) {
        byNode_.emplace(machine.node, &machine);
      } else if (!machine.providerId.empty()) {
        byProviderId_.emplace(machine.providerId, &machine);
      }
    }
  }

  const Machine* of(const Node& node) const {
    if (const auto found = byNode_.find(node.meta.name); found != byNode_.end()) {
      return found->second;
    }
    const auto found = byProviderId_.find(node.providerId);
    return found == byProviderId_.end() ? nullptr : found->second;
  }

 private:
  std::unordered_map<std::string_view, const Machine*> byNode_;
  std::unordered_map<std::string_view, const Machine*> byProviderId_;
};

bool isRemoved(const PoolRecord& record, std::string Removal::* field, const std::string& name) {
  return std::ranges::find(record.removals, name, field) != record.removals.end();
}

bool hasYetToStart(const FleetNode& member) {
  // A warm-up may itself ask for GPUs.
  const bool warming = member.node->hasTaint(names::warmupTaint);
  return (warming || member.gpuPods.empty()) && looksUnfinished(*member.node);
}

bool isStarting(const FleetNode& member, const Supply& supply, Time now) {
  const Time created = member.node->meta.created;
  const auto& orders = supply.record->orders;
  const bool young = now < created + supply.limits().provisionTimeout ||
                     (!orders.empty() && created + 1s >= orders.front().at);
  return young && hasYetToStart(member) && !supply.isLate(member);
}

bool hasGpus(const FleetNode* member) { return member->node->allocatable.gpus() > 0; }

/// Even with an amount of zero.
bool listsGpus(const FleetNode* member) {
  return std::ranges::any_of(member->node->allocatable.others, isGpu, &Resources::Other::name);
}

/// What the pool's nodes have shown outlasts them, and a restart of their device plugin.
void rememberNodes(Supply& supply) {
  if (!supply.group) return;
  PoolRecord& record = *supply.record;
  if (!supply.limits().shape) {
    if (auto live = shapeOfLiveNodes(supply.nodes)) record.lastShape = std::move(live);
  }
  const bool firstSign = !record.timeoutsWithoutGpus &&
                         (record.lastShape || std::ranges::any_of(supply.nodes, listsGpus));
  if (firstSign || std::ranges::any_of(supply.nodes, hasGpus)) record.timeoutsWithoutGpus = 0;
}

bool sellsUnknownGpus(const FleetNode* member) {
  return std::ranges::any_of(member->node->allocatable.others, [](const Resources::Other& each) {
    return each.name.find("gpu") != std::string::npos && !isGpu(each.name);
  });
}

/// Only nodes are evidence: a template names `nvidia.com/gpu` also where resource claims hand the
/// GPUs out. A pool can move to those, so its past excuses only a few nodes that show no GPU.
bool isKnownToSellGpus(const Supply& supply) {
  constexpr int mostTimeouts = 3;
  if (std::ranges::any_of(supply.nodes, hasGpus)) return true;
  return supply.record->timeoutsWithoutGpus.value_or(mostTimeouts) < mostTimeouts &&
         std::ranges::none_of(supply.nodes, sellsUnknownGpus);
}

/// The first ready node that is past every deadline for its GPUs.
const FleetNode* findNotUnderstood(const Supply& supply, Time now) {
  if (!supply.group || isKnownToSellGpus(supply)) return nullptr;
  const auto& orders = supply.record->orders;
  for (const FleetNode* member : supply.nodes) {
    Time asked = member->node->meta.created;
    if (const Machine* machine = supply.machineOf(*member)) {
      asked = std::min(asked, machine->created);
    }
    if (!orders.empty()) asked = std::min(asked, orders.front().at);
    if (member->node->ready() && now >= asked + supply.limits().provisionTimeout) return member;
  }
  return nullptr;
}

void sortNodes(Supply& supply, const Fleet& fleet, const Machines& machines, Time now) {
  supply.machines.resize(fleet.members.size());
  for (const FleetNode& member : fleet.members) {
    if (member.pool != supply.pool) continue;
    const Machine* machine = machines.of(*member.node);
    if (member.node->deleting || (machine && machine->deleting) ||
        isRemoved(*supply.record, &Removal::node, member.name())) {
      supply.leaving.push_back(&member);
      continue;
    }
    supply.nodes.push_back(&member);
    supply.machines[member.place] = machine;
    if (member.node->ownTaint()) ++supply.taintedNodes;

    for (const auto& pod : member.gpuPods) {
      supply.requestedGpus += pod->requests.gpus();
      supply.lowestPriority = std::min(supply.lowestPriority, pod->priority);
    }
    if (!isStarting(member, supply, now)) continue;
    supply.starting.push_back(&member);
    if (machine) supply.unfinished.push_back(machine);
  }
}

/// Returns how many machines will bring no node: the failed ones, and those that had a node that
/// the pool does not have now. The latter are not ours to delete: the pool's selector may be wrong.
int sortMachines(Supply& supply, const Fleet& fleet, const Machines& machines, Time now) {
  const auto placeOf = [&](const Machine& machine) {
    return &machine - supply.group->machines.data();
  };
  std::vector<bool> inPool(supply.group->machines.size());
  for (const Machine* machine : supply.machines) {
    if (machine) inPool[placeOf(*machine)] = true;
  }
  const auto matched = std::ranges::count(inPool, true);

  std::unordered_set<const Machine*> registered;
  if (matched < std::ssize(inPool)) {
    for (const auto& node : fleet.cluster.nodes) registered.insert(machines.of(*node));
  }

  // Where only ids tie machines to nodes, an id that is spelt otherwise would make a busy machine
  // look like one that never came up.
  const bool idsInDoubt = supply.limits().externalGrpc && matched < std::ssize(supply.nodes);
  int lost = 0;
  supply.unlisted = supply.group->target;
  for (const Machine& machine : supply.group->machines) {
    if (machine.deleting || isRemoved(*supply.record, &Removal::machine, machine.name)) continue;
    --supply.unlisted;
    if (inPool[placeOf(machine)] || (idsInDoubt && machine.failure.empty())) continue;
    const bool joined = registered.contains(&machine);
    if (!joined && machine.node.empty()) {
      const bool failed = std::ranges::count(supply.record->failedMachines, machine.name) > 0;
      (failed ? supply.failed : supply.unfinished).push_back(&machine);
    } else if (now >= machine.created + supply.limits().provisionTimeout) {
      ++lost;
      if (joined) supply.strays.push_back(machine.name);
    }
  }
  return lost + static_cast<int>(supply.failed.size());
}

void countAwaited(Supply& supply, int lost) {
  const int target = supply.group->target;
  const int present = static_cast<int>(supply.nodes.size());
  const int matched = static_cast<int>(std::ranges::count_if(supply.machines, std::identity()));
  // While orders are open, a node that no machine claims yet may be one of theirs.
  if (supply.record->orders.empty())
    supply.record->outsiders = std::max(0, present + lost - target);
  supply.awaited =
      std::max(0, std::min(target + supply.record->outsiders - present, target - matched) - lost);
}

std::optional<NodeShape> shapeOf(const Supply& supply) {
  if (auto live = shapeOfLiveNodes(supply.nodes)) return live;
  if (supply.limits().shape) return completed(*supply.limits().shape, *supply.pool);
  if (supply.record->lastShape) return supply.record->lastShape;
  if (supply.group && supply.group->shape) return completed(*supply.group->shape, *supply.pool);
  return std::nullopt;
}

}  // namespace

const PoolScaling& Supply::limits() const {
  static const PoolScaling none;
  return pool->scaling ? *pool->scaling : none;
}

Supply takeStock(const Shared<Pool>& pool, const Snapshot& snapshot, PoolRecord& record, Time now) {
  const Fleet& fleet = snapshot.fleet;
  const NodeGroup* group = lookUp(snapshot.groups, pool->meta.name);
  if (pool->scaling && pool->scaling->steered()) group = nullptr;
  Supply supply{.pool = pool,
                .tier = named(fleet.cluster.tiers, pool->storageTier),
                .group = group && group->otherOwner.empty() ? group : nullptr,
                .record = &record};
  const Machines machines(supply.group);
  std::erase_if(record.lateNodes, [&](const std::string& name) {
    const FleetNode* member = fleet.member(name);
    return !member || member->pool != pool || !hasYetToStart(*member);
  });
  sortNodes(supply, fleet, machines, now);
  rememberNodes(supply);
  supply.notUnderstood = findNotUnderstood(supply, now);
  if (supply.resizable()) {
    std::erase_if(record.failedMachines, [&](const std::string& name) {
      const auto machine = std::ranges::find(group->machines, name, &Machine::name);
      return machine == group->machines.end() || machine->failure.empty();
    });
    countAwaited(supply, sortMachines(supply, fleet, machines, now));
  } else if (supply.group) {
    // What was ordered is still coming, and must not be bought again elsewhere.
    int ordered = 0;
    for (const Order& order : record.orders) ordered += order.nodes;
    supply.awaited = std::max(0, ordered - static_cast<int>(supply.starting.size()));
  }
  supply.hourlyPrice = fleet.hourlyPrice(*pool, supply.awaited);
  // No pod suits a pool with no shape, so none is held for one that is not understood.
  const auto shape = supply.notUnderstood ? std::nullopt : shapeOf(supply);
  if (shape) supply.newNode.emplace(*shape, *pool, snapshot);
  return supply;
}

}  // namespace goodput::model::scaling
