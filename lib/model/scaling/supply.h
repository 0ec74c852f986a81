#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/scaling/memory.h"
#include "model/scaling/shape.h"

namespace goodput::model::scaling {

/// A pool's nodes, those on their way included, and what this plan does to them.
struct Supply {
  Shared<Pool> pool;
  /// May be null.
  Shared<Tier> tier;
  /// Null where we only gate the pool.
  const NodeGroup* group = nullptr;
  PoolRecord* record = nullptr;
  /// Absent where neither a node nor a template shows one.
  std::optional<NewNode> newNode;
  std::optional<double> hourlyPrice;

  /// Registered, and not being deleted.
  std::vector<const FleetNode*> nodes;
  std::vector<const FleetNode*> leaving;
  /// By the place of the member. Null for all but those of `nodes` that a machine claims.
  std::vector<const Machine*> machines;
  /// Of `nodes`, those that have yet to take their first pod.
  std::vector<const FleetNode*> starting;
  /// Asked for, and not registered.
  int awaited = 0;
  /// Machines with no node, or with one that is starting.
  std::vector<const Machine*> unfinished;
  /// Machines that failed and are yet to be cancelled. They count only against `maxNodes`.
  std::vector<const Machine*> failed;
  /// The part of the target for which the provider lists no machine.
  int unlisted = 0;
  /// Machines whose node is outside the pool.
  std::vector<std::string> strays;
  int taintedNodes = 0;
  double requestedGpus = 0;
  /// Of the pods that hold those.
  int lowestPriority = std::numeric_limits<int>::max();

  /// Nodes of a resize that was stored but never took effect.
  int unsent = 0;
  /// Nodes that this plan counts on, and how many of those it orders now.
  int planned = 0;
  int ordered = 0;
  /// By how much this plan lowers the target.
  int dropped = 0;
  /// The check that its new nodes keep failing; empty if they do not.
  std::string failingCheck;
  /// A node that has had its time to start, in a pool that is not known to sell a GPU resource
  /// that we count. Such a pool may sell its GPUs in another way, so it is not resized. Null for a
  /// pool that we understand.
  const FleetNode* notUnderstood = nullptr;

  const std::string& name() const { return pool->meta.name; }
  const Machine* machineOf(const FleetNode& member) const { return machines[member.place]; }
  /// All defaults where the pool has none.
  const PoolScaling& limits() const;
  bool resizable() const {
    return group && group->problem.empty() && !record->intent && !notUnderstood;
  }
  bool isLate(const FleetNode& member) const {
    return std::ranges::count(record->lateNodes, member.name()) > 0;
  }
  int outstanding() const { return awaited + static_cast<int>(starting.size()); }
  /// The size below which no node is removed to save money.
  int floor() const { return std::max(limits().minNodes, limits().committedNodes); }
  /// Nodes that are paid for and not there.
  int unusedCommitment() const { return std::max(0, limits().committedNodes - size()); }
  int size() const { return static_cast<int>(nodes.size()) + awaited + planned - dropped; }
};

/// Matches the pool's nodes with its provider's machines.
Supply takeStock(const Shared<Pool>& pool, const Snapshot& snapshot, PoolRecord& record, Time now);

}  // namespace goodput::model::scaling
