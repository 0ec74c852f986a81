#include "model/scaling/inventory/inventory.h"

#include <algorithm>
#include <utility>

#include "model/scaling/inventory/orders.h"
#include "model/scaling/inventory/stock.h"

namespace goodput::model::scaling {
namespace {

using Kind = Trouble::Kind;

/// When much of the cluster is unready, its nodes and pods no longer show what is needed.
std::optional<ClusterUnready> haltOf(const Fleet& fleet, Time now) {
  constexpr double tolerableShare = 0.45;
  constexpr int alwaysTolerable = 3;
  constexpr Duration bootTime = 15min;

  const auto& nodes = fleet.cluster.nodes;
  const auto unready = std::ranges::count_if(nodes, [&](const Shared<Node>& node) {
    const NodeCondition* ready = node->condition("Ready");
    if (ready && ready->status == "True") return false;
    // A kubelet that has gone silent is not one that is still starting.
    return !node->deleting &&
           (now > node->meta.created + bootTime || (ready && ready->status == "Unknown"));
  });
  if (unready <= alwaysTolerable ||
      static_cast<double>(unready) <= tolerableShare * static_cast<double>(nodes.size())) {
    return std::nullopt;
  }
  return ClusterUnready{unready, std::ssize(nodes)};
}

/// Two pools that resized one group would each take the other's nodes for missing.
const Pool* olderPoolOfGroup(const Pool& pool, const Fleet& fleet) {
  const std::string group = pool.scaling ? pool.scaling->groupId() : "";
  if (group.empty()) return nullptr;
  for (const auto& other : fleet.cluster.pools) {
    if (other->scaling && other->scaling->groupId() == group && outranks(other->meta, pool.meta)) {
      return other.get();
    }
  }
  return nullptr;
}

List<Pool> claimPools(const Fleet& fleet, const Autoscaler& autoscaler, ByName<std::string>& owners,
                      std::vector<Trouble>& troubles) {
  List<Pool> pools;
  for (const std::string& name : autoscaler.pools) {
    const auto pool = named(fleet.cluster.pools, name);
    if (!pool) {
      troubles.push_back({Kind::PoolNotFound, name});
    } else if (!pool->problem.empty()) {
      troubles.push_back({Kind::PoolInvalid, name, pool->problem});
    } else if (const auto* older = olderPoolOfGroup(*pool, fleet)) {
      troubles.push_back({Kind::NodeGroupTaken, name, older->meta.name});
    } else if (const auto* owner = lookUp(owners, name)) {
      troubles.push_back({Kind::PoolTaken, name, *owner});
    } else {
      owners[name] = autoscaler.meta.name;
      pools.push_back(pool);
    }
  }
  return pools;
}

/// An edit of the autoscaler or a pool may have overturned earlier verdicts, so those start afresh.
void forgetIfEdited(PersistedState& state, const Autoscaler& autoscaler, const List<Pool>& pools) {
  std::int64_t revision = autoscaler.meta.generation;
  for (const auto& pool : pools) revision += pool->meta.generation;
  if (std::exchange(state.revision, revision) == revision) return;

  for (auto& [key, wait] : state.waits) {
    wait.heldFor = CostHold::None;
    wait.boughtIn.clear();
    wait.newNodeUnusedSince.reset();
  }
  for (auto& [name, record] : state.pools) {
    if (record.faultyNewNodes.empty()) continue;
    record.faultyNewNodes.clear();
    record.firstOrder.reset();
  }
}

/// What keeps the pool from being resized.
std::optional<Trouble> troubleOf(const PoolStock& stock, const NodeGroup* group) {
  const auto trouble = [&](Kind kind, const std::string& detail = {}) {
    return Trouble{kind, stock.name(), detail, &stock};
  };
  if (!group) return std::nullopt;
  if (!group->otherOwner.empty()) return trouble(Kind::OtherAutoscaler, group->otherOwner);
  if (!group->problem.empty()) return trouble(Kind::ProviderUnavailable, group->problem);
  if (stock.notUnderstood) return trouble(Kind::PoolNotUnderstood);
  if (stock.record->intent) return trouble(Kind::ResizeInDoubt);
  if (!stock.strays.empty()) return trouble(Kind::NodesOutsidePool);
  if (!stock.newNode && stock.outstanding() == 0) return trouble(Kind::NoTemplate);
  return std::nullopt;
}

}  // namespace

Inventory takeInventory(const Snapshot& snapshot, const Autoscaler& autoscaler,
                        PersistedState& state, ByName<std::string>& owners, Time now) {
  Inventory inventory{.halt = haltOf(snapshot.fleet, now)};
  Timers timers(now);
  const List<Pool> pools = claimPools(snapshot.fleet, autoscaler, owners, inventory.troubles);
  forgetIfEdited(state, autoscaler, pools);
  std::erase_if(state.pools, [&](const auto& each) { return !named(pools, each.first); });

  // Troubles point at the stocks.
  inventory.pools.reserve(pools.size());
  for (const auto& pool : pools) {
    PoolRecord& record = state.pools[pool->meta.name];
    Orders orders(snapshot, *pool, record, timers, now);
    const int unsent = orders.reviewResize(state.replacements);
    PoolStock& stock = inventory.pools.emplace_back(takeStock(pool, snapshot, record, timers, now));
    stock.unsent = unsent;
    orders.follow(stock, inventory.halt.has_value());

    if (auto trouble = troubleOf(stock, lookUp(snapshot.groups, stock.name()))) {
      inventory.troubles.push_back(std::move(*trouble));
    }
    if (!stock.failingCheck.empty()) {
      inventory.troubles.push_back({Kind::NewNodesFaulty, stock.name(), "", &stock});
    }
  }
  std::erase_if(state.replacements,
                [&](const Replacement& each) { return timers.due(each.countsUntil()); });
  inventory.deadline = timers.next();
  return inventory;
}

}  // namespace goodput::model::scaling
