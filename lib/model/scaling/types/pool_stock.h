#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/fleet.h"
#include "model/gpus/cards.h"
#include "model/scaling/types/node_group.h"
#include "model/scaling/types/state.h"

namespace goodput::model::scaling {

/// A pool's nodes, those on their way included, before a plan changes anything.
struct PoolStock {
  /// What is given up on now, for being late or having failed.
  struct Overdue {
    int nodes = 0;
    /// Those of them that have a machine and no node.
    std::vector<const Machine*> machines;
    /// Those that we asked for and that no machine stands for.
    int unlisted = 0;
    std::vector<Order> orders;
  };

  Shared<Pool> pool;
  /// For the pods whose volumes match no tier. May be null.
  Shared<Tier> tier;
  /// Null where we only gate the pool.
  const NodeGroup* group = nullptr;
  const PoolRecord* record = nullptr;
  /// What its next node will look like. Null where neither a node nor a template shows that.
  Shared<Node> newNode;
  /// Of that node.
  Cards cards;
  std::optional<double> hourlyPrice;
  /// What the present nodes cost beyond that price each, where prices differ by label.
  double hourlyAboveNext = 0;
  /// From an order until its nodes can be expected to take pods.
  Duration bootTime{};

  /// Registered, and not being deleted.
  std::vector<const FleetNode*> nodes;
  std::vector<const FleetNode*> leaving;
  /// By FleetNode::place. Null for all but those of `nodes` that a machine claims.
  std::vector<const Machine*> machines;
  /// Of `nodes`, those that have yet to take their first pod.
  std::vector<const FleetNode*> starting;
  /// Of `nodes`, the empty ones that differ from `newNode`. One that is younger than
  /// `provisionTimeout` may yet come to look like it.
  std::vector<const FleetNode*> settling;
  std::vector<const FleetNode*> unlike;
  /// Asked for, and not registered.
  int awaited = 0;
  /// Machines with no node, or with one that is starting.
  std::vector<const Machine*> unfinished;
  /// Machines that failed and are yet to be cancelled. They count only against `maxNodes`.
  std::vector<const Machine*> failed;
  Overdue overdue;
  /// The part of the target for which the provider lists no machine.
  int unlisted = 0;
  /// Machines whose node is outside the pool.
  std::vector<std::string> strays;
  int taintedNodes = 0;
  double requestedGpus = 0;
  /// Of the pods that hold those GPUs.
  int lowestPriority = std::numeric_limits<int>::max();

  /// Nodes of a resize that was stored but never took effect.
  int unsent = 0;
  /// The provider has yet to act on a deletion, which growing the group would cancel.
  bool deletionPending = false;
  /// The check that its new nodes keep failing; empty if they do not.
  std::string failingCheck;
  /// A node that has had its time to start, in a pool that is not known to sell a GPU resource
  /// that we count. Such a pool may sell its GPUs in another way, so it is not resized. Null for a
  /// pool that we understand.
  const FleetNode* notUnderstood = nullptr;

  const std::string& name() const { return pool->meta.name; }
  const Machine* machineOf(const FleetNode& node) const { return machines[node.place]; }
  /// All defaults where the pool has none.
  const PoolScaling& limits() const {
    static const PoolScaling none;
    return pool->scaling ? *pool->scaling : none;
  }
  bool resizable() const {
    return group && group->problem.empty() && !record->intent && !notUnderstood;
  }
  bool isStarting(const FleetNode& node) const { return std::ranges::count(starting, &node) > 0; }
  bool isLeaving(const FleetNode& node) const { return std::ranges::count(leaving, &node) > 0; }
  bool isLate(const FleetNode& node) const {
    return std::ranges::count(record->lateNodes, node.name()) > 0;
  }
  int outstanding() const { return awaited + static_cast<int>(starting.size()); }
  /// The nodes that are paid for anyway, since none of them is removed to save money.
  int floor() const { return std::max(limits().minNodes, limits().committedNodes); }
};

}  // namespace goodput::model::scaling
