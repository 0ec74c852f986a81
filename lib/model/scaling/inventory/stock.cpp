#include "model/scaling/inventory/stock.h"

#include <algorithm>
#include <unordered_set>

#include "model/names.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/inventory/shape.h"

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

bool isDeleted(const PoolRecord& record, std::string Deletion::* field, const std::string& name) {
  return std::ranges::find(record.deletions, name, field) != record.deletions.end();
}

bool hasYetToStart(const FleetNode& member) {
  // A warm-up may itself ask for GPUs.
  const bool warming = member.node->hasTaint(names::warmupTaint);
  return (warming || member.gpuPods.empty()) && looksUnfinished(*member.node);
}

bool isStarting(const FleetNode& member, const PoolStock& stock, Time now) {
  const Time created = member.node->meta.created;
  const auto& orders = stock.record->orders;
  const bool young = now < created + stock.limits().provisionTimeout ||
                     (!orders.empty() && created + 1s >= orders.front().at);
  return young && hasYetToStart(member) && !stock.isLate(member);
}

bool hasGpus(const FleetNode* member) { return member->node->allocatable.gpus() > 0; }

/// Even with an amount of zero.
bool listsGpus(const FleetNode* member) {
  return std::ranges::any_of(member->node->allocatable.others, &Resources::Other::isGpu);
}

/// What the pool's nodes have shown outlasts them, and a restart of their device plugin.
void rememberNodes(const PoolStock& stock, PoolRecord& record, Time now) {
  if (!stock.group) return;
  if (!stock.limits().shape) record.lastShape = shapeToRemember(stock, now);
  const bool firstSign = !record.timeoutsWithoutGpus &&
                         (record.lastShape || std::ranges::any_of(stock.nodes, listsGpus));
  if (firstSign || std::ranges::any_of(stock.nodes, hasGpus)) record.timeoutsWithoutGpus = 0;
}

bool sellsUnknownGpus(const FleetNode* member) {
  return std::ranges::any_of(member->node->allocatable.others, [](const Resources::Other& each) {
    return each.name.find("gpu") != std::string::npos && !each.isGpu();
  });
}

/// Only nodes are evidence: a template names `nvidia.com/gpu` also where a driver that we do not
/// know hands the GPUs out. A pool can move to that, so its past explains only a few nodes that
/// show no GPU.
bool isKnownToSellGpus(const PoolStock& stock) {
  constexpr int mostTimeouts = 3;
  if (std::ranges::any_of(stock.nodes, hasGpus)) return true;
  return stock.record->timeoutsWithoutGpus.value_or(mostTimeouts) < mostTimeouts &&
         std::ranges::none_of(stock.nodes, sellsUnknownGpus);
}

/// The first ready node that is past every deadline for its GPUs.
const FleetNode* findNotUnderstood(const PoolStock& stock, Time now) {
  if (!stock.group || isKnownToSellGpus(stock)) return nullptr;
  const auto& orders = stock.record->orders;
  for (const FleetNode* member : stock.nodes) {
    Time asked = member->node->meta.created;
    if (const Machine* machine = stock.machineOf(*member)) {
      asked = std::min(asked, machine->created);
    }
    if (!orders.empty()) asked = std::min(asked, orders.front().at);
    if (member->node->ready() && now >= asked + stock.limits().provisionTimeout) return member;
  }
  return nullptr;
}

void sortNodes(PoolStock& stock, const Fleet& fleet, const Machines& machines, Time now) {
  stock.machines.resize(fleet.members.size());
  for (const FleetNode& member : fleet.members) {
    if (member.pool != stock.pool) continue;
    const Machine* machine = machines.of(*member.node);
    if (member.node->deleting || (machine && machine->deleting) ||
        isDeleted(*stock.record, &Deletion::node, member.name())) {
      stock.leaving.push_back(&member);
      continue;
    }
    stock.nodes.push_back(&member);
    stock.machines[member.place] = machine;
    if (member.node->ownTaint()) ++stock.taintedNodes;

    for (const auto& pod : member.gpuPods) {
      stock.requestedGpus += pod->requests.gpus();
      stock.lowestPriority = std::min(stock.lowestPriority, pod->priority);
    }
    if (!isStarting(member, stock, now)) continue;
    stock.starting.push_back(&member);
    if (machine) stock.unfinished.push_back(machine);
  }
}

/// Returns how many machines will bring no node: the failed ones, and those that had a node that
/// the pool does not have now. The latter are not ours to delete: the pool's selector may be wrong.
int sortMachines(PoolStock& stock, const Fleet& fleet, const Machines& machines, Time now) {
  const auto placeOf = [&](const Machine& machine) {
    return &machine - stock.group->machines.data();
  };
  std::vector<bool> inPool(stock.group->machines.size());
  for (const Machine* machine : stock.machines) {
    if (machine) inPool[placeOf(*machine)] = true;
  }
  const auto matched = std::ranges::count(inPool, true);

  std::unordered_set<const Machine*> registered;
  if (matched < std::ssize(inPool)) {
    for (const auto& node : fleet.cluster.nodes) registered.insert(machines.of(*node));
  }

  // Where only ids tie machines to nodes, an id that is spelt otherwise would make a busy machine
  // look like one that never came up.
  const bool idsInDoubt = stock.limits().externalGrpc && matched < std::ssize(stock.nodes);
  int lost = 0;
  stock.unlisted = stock.group->target;
  for (const Machine& machine : stock.group->machines) {
    if (machine.deleting || isDeleted(*stock.record, &Deletion::machine, machine.name)) continue;
    --stock.unlisted;
    if (inPool[placeOf(machine)] || (idsInDoubt && machine.failure.empty())) continue;
    const bool joined = registered.contains(&machine);
    if (!joined && machine.node.empty()) {
      const bool failed = std::ranges::count(stock.record->failedMachines, machine.name) > 0;
      (failed ? stock.failed : stock.unfinished).push_back(&machine);
    } else if (now >= machine.created + stock.limits().provisionTimeout) {
      ++lost;
      if (joined) stock.strays.push_back(machine.name);
    }
  }
  return lost + static_cast<int>(stock.failed.size());
}

void countAwaited(PoolStock& stock, PoolRecord& record, int lost) {
  const int target = stock.group->target;
  const int present = static_cast<int>(stock.nodes.size());
  const int matched = static_cast<int>(std::ranges::count_if(stock.machines, std::identity()));
  // While orders are open, a node that no machine claims yet may be one of theirs.
  if (record.orders.empty()) record.outsiders = std::max(0, present + lost - target);
  stock.awaited =
      std::max(0, std::min(target + record.outsiders - present, target - matched) - lost);
}

void findUnlikeNodes(PoolStock& stock, Timers& timers) {
  for (const FleetNode* member : stock.nodes) {
    if (!member->gpuPods.empty() || !isEmpty(*member) || looksUnfinished(*member->node)) continue;
    if (!isUnlike(*member->node, *stock.newNode)) continue;
    const bool old = timers.due(member->node->meta.created + stock.limits().provisionTimeout);
    (old ? stock.unlike : stock.settling).push_back(member);
  }
}

/// Only telemetry may show that what the nodes sell are slices, and an empty pool has none.
void countNextCards(PoolStock& stock, const FleetDiagnosis& diagnosis, PoolRecord& record) {
  for (const FleetNode* member : stock.nodes) {
    const SeenGpus& seen = diagnosis.of(*member).seenGpus;
    if (seen.cards == 0 || member->node->allocatable.gpus() != stock.newNode->allocatable.gpus())
      continue;
    const bool tells = countCards(*member->node, seen).count != countCards(*stock.newNode).count;
    record.lastSeenGpus = tells ? seen : SeenGpus{};
    break;
  }
  stock.cards = countCards(*stock.newNode, record.lastSeenGpus);
}

void price(PoolStock& stock, const Fleet& fleet) {
  const Pool& pool = *stock.pool;
  const auto next = priceOfNext(pool, stock.newNode ? stock.newNode->labels : pool.impliedLabels());
  stock.hourlyPrice = fleet.withStorage(pool, next, stock.awaited);
  if (pool.prices.empty()) return;
  const double counted = next.value_or(0);
  for (const auto* members : {&stock.nodes, &stock.leaving}) {
    for (const FleetNode* member : *members) {
      stock.hourlyAboveNext += priceOf(pool, member->node->labels).value_or(counted) - counted;
    }
  }
}

/// Our last order with a margin. Before the first, a node's registering is taken for half the way.
Duration bootTimeOf(const PoolStock& stock) {
  const Duration timeout = stock.limits().provisionTimeout;
  if (const auto last = stock.record->bootTime) return std::min(*last * 5 / 4, timeout);
  std::optional<Duration> longest;
  for (const FleetNode* member : stock.nodes) {
    const Machine* machine = stock.machineOf(*member);
    if (!machine || !cameAfter(*member->node, machine->created)) continue;
    longest = std::max(longest.value_or(0s), member->node->meta.created - machine->created);
  }
  return longest ? std::min(2 * *longest, timeout) : timeout;
}

}  // namespace

PoolStock takeStock(const Shared<Pool>& pool, const Snapshot& snapshot, PoolRecord& record,
                    Timers& timers, Time now) {
  const Fleet& fleet = snapshot.fleet;
  const NodeGroup* group = lookUp(snapshot.groups, pool->meta.name);
  if (pool->scaling && pool->scaling->steered()) group = nullptr;
  PoolStock stock{.pool = pool,
                  .tier = named(fleet.cluster.tiers, pool->storageTier),
                  .group = group && group->otherOwner.empty() ? group : nullptr,
                  .record = &record};
  const Machines machines(stock.group);
  std::erase_if(record.lateNodes, [&](const std::string& name) {
    const FleetNode* member = fleet.member(name);
    return !member || member->pool != pool || !hasYetToStart(*member);
  });
  sortNodes(stock, fleet, machines, now);
  rememberNodes(stock, record, now);
  stock.notUnderstood = findNotUnderstood(stock, now);
  if (stock.resizable()) {
    std::erase_if(record.failedMachines, [&](const std::string& name) {
      const Machine* machine = group->machine(name);
      return !machine || machine->failure.empty();
    });
    countAwaited(stock, record, sortMachines(stock, fleet, machines, now));
  } else if (stock.group) {
    // What was ordered is still coming, and must not be bought again elsewhere.
    int ordered = 0;
    for (const Order& order : record.orders) ordered += order.nodes;
    stock.awaited = std::max(0, ordered - static_cast<int>(stock.starting.size()));
  }
  // No pod suits a pool with no shape, so none is held for one that is not understood.
  if (!stock.notUnderstood) stock.newNode = nextNodeOf(stock, snapshot, now);
  if (stock.newNode) {
    findUnlikeNodes(stock, timers);
    countNextCards(stock, snapshot.diagnosis, record);
  }
  price(stock, fleet);
  stock.bootTime = bootTimeOf(stock);
  return stock;
}

}  // namespace goodput::model::scaling
